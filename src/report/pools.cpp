#include <algorithm>

#include "vmcore/base/text.hpp"
#include "vmcore/report/threads.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {
namespace {

std::uint64_t busy_workers(const Pool& pool) {
  return std::ranges::count_if(pool.workers, &PoolWorker::is_busy);
}

void write_pool(TextWriter& text, const Pool& pool) {
  constexpr std::size_t kShownWorkers = 3;
  constexpr std::size_t kShownTasks = 5;
  constexpr std::size_t kNameCharacters = 60;
  text.line("{} {}", pool.address, pool.java_class->name);
  std::string size = fmt::format("core size {}, at most {}", pool.core_size, pool.max_size);
  if (pool.max_size == INT32_MAX) size = fmt::format("core size {}, no limit", pool.core_size);
  if (pool.is_fork_join) size = fmt::format("parallelism {}", pool.core_size);
  text.line("  {} of {} busy; {}", with_commas(busy_workers(pool)),
            counted(pool.workers.size(), "worker"), size);
  std::vector<std::string> names;
  for (const PoolWorker& worker : first_of(pool.workers, kShownWorkers))
    names.push_back(show_thread(worker.name, worker.id, kNameCharacters));
  if (names.size() < pool.workers.size()) names.emplace_back("...");
  if (!names.empty()) text.line("    {}", fmt::join(names, ", "));
  text.line("  {}", pool.queued ? counted(*pool.queued, "task") + " queued"
                                : "its queue is of a class whose layout is not known");
  Table tasks("><");
  for (const TaskCount& each : first_of(pool.tasks, kShownTasks))
    tasks.row({with_commas(each.count), each.java_class->name});
  if (pool.tasks.size() > kShownTasks) tasks.row({"...", "--json lists all classes"});
  tasks.write(text, 4);
  text.blank();
}

}  // namespace

void write_text(TextWriter& text, const Pools& pools, std::uint64_t top) {
  for (const Pool& pool : first_of(pools.pools, top)) write_pool(text, pool);
  text.omitted(top, pools.pools.size());
  text.line("{}", counted(pools.pools.size(), "pool"));
}

void write_json(JsonWriter& json, const Pools& pools, std::uint64_t top) {
  json.objects("pools", first_of(pools.pools, top), [&](const Pool& pool) {
    json.member("address", pool.address);
    write_class_name(json, "class", pool.java_class);
    json.member("core_size", pool.core_size);
    json.member("max_size", pool.max_size);
    json.member("size", pool.workers.size());
    json.member("busy", busy_workers(pool));
    json.member("queued", pool.queued);
    json.objects("workers", pool.workers, [&](const PoolWorker& worker) {
      json.member("name", worker.name);
      json.member("id", worker.id);
      json.member("busy", worker.is_busy);
    });
    json.objects("tasks", pool.tasks, [&](const TaskCount& each) {
      write_class_name(json, "class", each.java_class);
      json.member("count", each.count);
    });
  });
}

}  // namespace vmcore::report
