#include "vmcore/analysis/hangs/pools.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "analysis/hangs/futures.hpp"
#include "analysis/hangs/racy_reads.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "analysis/instances.hpp"
#include "model/thread_objects.hpp"
#include "vmcore/model/collections.hpp"

namespace vmcore {
namespace {

constexpr std::string_view kForkJoinPool = "java.util.concurrent.ForkJoinPool";
/// Tomcat has its own copy of the JDK's class.
constexpr std::array kExecutorClasses{"java.util.concurrent.ThreadPoolExecutor",
                                      "org.apache.tomcat.util.threads.ThreadPoolExecutor"};

class PoolReader {
 public:
  PoolReader(const Object& object, const std::unordered_set<std::int64_t>& at_work)
      : at_work_(at_work), object_(object), pool_{object.address(), &object.java_class()} {}

  /// Nothing if it is still being built, or has terminated.
  std::optional<Pool> read(Findings& findings) {
    bool is_alive = true;
    attempt_racy_read(findings, "a thread pool", [&] { is_alive = read_any(); });
    if (!is_alive) return std::nullopt;
    for (const auto& [id, tasks] : tasks_) pool_.tasks.push_back(tasks);
    std::ranges::stable_sort(pool_.tasks, std::greater(), &TaskCount::count);
    std::ranges::sort(pool_.workers, {}, &PoolWorker::id);
    return std::move(pool_);
  }

 private:
  bool read_any() {
    for (const std::string_view name : kExecutorClasses) {
      if (const std::optional<Object> executor = object_.as(name)) return read_executor(*executor);
    }
    const std::optional<Object> fork_join = object_.as(kForkJoinPool);
    return fork_join && read_fork_join(*fork_join);
  }

  bool read_executor(const Object& executor) {
    // The top three bits of `ctl`.
    constexpr std::int64_t kTerminated = 3;
    const std::optional<Object> control = executor.follow("ctl");
    const std::optional<Object> workers = executor.follow("workers");
    const std::optional<Object> queue = executor.follow("workQueue");
    if (!control || !workers || !queue || control->field("value").integer() >> 29 == kTerminated)
      return false;
    pool_.core_size = executor.field("corePoolSize").integer();
    pool_.max_size = executor.field("maximumPoolSize").integer();
    for_each_element(*workers, [&](const Object& worker) {
      // A worker holds its own lock while it runs a task.
      if (const std::optional<Object> thread = worker.follow("thread"))
        add_worker(*thread, worker.field("state").integer() > 0);
    });
    if (Collection::of(*queue)) pool_.queued = 0;
    for_each_element(*queue, [&](const Object& task) { add_task(task); });
    return true;
  }

  bool read_fork_join(const Object& fork_join) {
    constexpr std::int64_t kParallelismBits = 0xffff;
    pool_.is_fork_join = true;
    pool_.queued = 0;
    for (const std::string_view field : {"config", "mode", "parallelism"}) {
      if (fork_join.has_field(field))
        pool_.core_size = pool_.max_size = fork_join.field(field).integer() & kParallelismBits;
    }
    for_each_slot(fork_join.follow(fork_join.has_field("queues") ? "queues" : "workQueues"),
                  [&](const Object& queue) {
                    const std::optional<Object> owner = queue.follow("owner");
                    if (owner) add_worker(*owner, at_work_.contains(id_of_thread(*owner)));
                    for_each_slot(queue.follow("array"),
                                  [&](const Object& task) { add_task(task); });
                  });
    return true;
  }

  template <class Visit>
  static void for_each_slot(const std::optional<Object>& array, const Visit& visit) {
    if (!array) return;
    for (std::uint32_t i = 0; i < array->length(); ++i) {
      if (const auto each = Object::at(array->runtime(), array->element(i).address())) visit(*each);
    }
  }

  template <class Visit>
  static void for_each_element(const Object& object, const Visit& visit) {
    const std::optional<Collection> collection = Collection::of(object);
    if (!collection) return;
    const CollectionItems next = collection->items();
    while (const std::optional<CollectionItem> item = next()) {
      if (const auto each = Object::at(object.runtime(), item->value)) visit(*each);
    }
  }

  void add_worker(const Object& thread, bool is_busy) {
    pool_.workers.push_back({id_of_thread(thread), name_of_thread(thread), is_busy});
  }

  void add_task(const Object& object) {
    const QueuedTask task = read_queued_task(object);
    pool_.queued = pool_.queued.value_or(0) + 1;
    ++tasks_.try_emplace(task.java_class->id, TaskCount{task.java_class}).first->second.count;
    pool_.awaited_tasks.insert(pool_.awaited_tasks.end(), task.blockers.begin(),
                               task.blockers.end());
  }

  const std::unordered_set<std::int64_t>& at_work_;
  const Object& object_;
  Pool pool_;
  std::map<ClassId, TaskCount> tasks_;
};

}  // namespace

bool is_pool_class(const JavaClass& java_class) {
  return java_class.is_subclass_of(kForkJoinPool) ||
         std::ranges::any_of(kExecutorClasses, [&](std::string_view name) {
           return java_class.is_subclass_of(name);
         });
}

Pools read_pools(const Runtime& runtime, std::span<const Address> objects,
                 std::span<const JavaThread> threads, Findings& findings) {
  std::unordered_set<std::int64_t> at_work;
  for (const JavaThread& thread : threads) {
    if (thread.mounted || is_in_method(thread, ".ForkJoinTask", "doExec"))
      at_work.insert(thread.id);
  }
  Pools found;
  for (const Address address : objects) {
    findings.attempt("a thread pool", [&] {
      const Object object(runtime, address);
      if (auto pool = PoolReader(object, at_work).read(findings))
        found.pools.push_back(std::move(*pool));
    });
  }
  std::ranges::stable_sort(found.pools, std::greater(), [](const Pool& pool) {
    return std::pair(pool.queued.value_or(0), pool.workers.size());
  });
  return found;
}

Pools find_pools(const Runtime& runtime, unsigned jobs, Findings& findings) {
  return read_pools(runtime, find_instances(runtime, is_pool_class, jobs, findings),
                    runtime.threads().platform_threads({}, jobs, findings), findings);
}

}  // namespace vmcore
