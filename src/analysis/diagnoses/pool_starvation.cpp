#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore {

void diagnose_pool_starvation(const Summary& summary, std::vector<Diagnosis>& found) {
  if (summary.symptoms.starved_pools.empty()) return;
  const std::vector<JavaThread>& threads = summary.all_threads();
  const WaitGraph graph(threads);
  for (const StarvedPool& pool : summary.symptoms.starved_pools) {
    std::vector<std::size_t> workers;
    std::vector<std::size_t> running;
    for (const std::int64_t id : pool.worker_ids) {
      const std::optional<WaitGraph::Node> worker = graph.thread_with(id);
      if (!worker) continue;
      workers.push_back(*worker);
      running.push_back(graph.thread_with(running_id(threads[*worker])).value_or(*worker));
    }
    if (workers.empty()) continue;
    const ThreadSet starved(threads, workers);
    const JavaThread& typical = ThreadSet(threads, running).typical();
    const std::string name =
        fmt::format("the {} at {}", simple_source_name(pool.java_class->name), pool.address);
    Diagnosis diagnosis{.kind = DiagnosisKind::pool_starvation, .threads = starved.names()};
    if (pool.is_pinned) {
      diagnosis.message = fmt::format(
          "Every carrier of {} ({}) is pinned by a virtual thread that waits{}. Its queue holds {} "
          "that cannot run.",
          name, starved.label(), in_site(typical), counted(pool.queued, "virtual thread"));
      diagnosis.title = "virtual threads have pinned every carrier";
      diagnosis.cause = cause_at("starvation by pinned carriers", typical);
      diagnosis.command = "threads --virtual --group";
      diagnosis.waits = {counted(pool.queued, "virtual thread"), "a carrier of " + name,
                         counted(workers.size(), "pinned virtual thread") + in_site(typical)};
    } else {
      diagnosis.message = fmt::format(
          "Every worker of {} ({}) waits{} for a task that is still in that pool's queue. The "
          "queue holds {}, and no worker is left to run any{}.",
          name, starved.label(), in_site(typical), counted(pool.queued, "task"),
          running_state(typical) == "TIMED_WAITING" ? " until a wait times out" : "");
      diagnosis.title = "a pool waits for its own queue";
      diagnosis.cause = cause_at("pool starvation", typical);
      diagnosis.command = "pools";
      diagnosis.waits = {starved.label() + in_site(typical), "tasks in the queue of " + name};
      diagnosis.is_cycle = true;
    }
    found.push_back(std::move(diagnosis));
  }
}

}  // namespace vmcore
