#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

/// '"a" waits for "b", which waits for "a"'.
std::string describe_cycle(std::span<const JavaThread> threads,
                           std::span<const std::size_t> cycle) {
  constexpr std::size_t kLongestShown = 3;
  const auto name = [&](std::size_t position) {
    return quote_thread(threads[cycle[position % cycle.size()]]);
  };
  if (cycle.size() == 1) return name(0) + " waits for itself";
  std::string line = fmt::format("{} waits for {}", name(0), name(1));
  if (cycle.size() > kLongestShown)
    return fmt::format("{}, and so on around {} threads", line, with_commas(cycle.size()));
  for (std::size_t i = 2; i <= cycle.size(); ++i) line += ", which waits for " + name(i);
  return line;
}

std::string describe_need(const JavaThread& thread) {
  return (thread.awaited ? thread.awaited->description : "a lock") + in_site(thread);
}

}  // namespace

void diagnose_deadlocks(const Summary& summary, std::vector<Diagnosis>& found) {
  constexpr std::size_t kNeedsShown = 2;
  const CrashScene& scene = summary.scene;
  if (scene.deadlocks.empty()) return;
  const WaitGraph graph(summary.all_threads());
  std::vector<bool> seen(graph.size());
  std::size_t total = 0;
  for (const Deadlock& deadlock : scene.deadlocks) total += deadlock.threads.size();
  for (const Deadlock& deadlock : scene.deadlocks) {
    Diagnosis diagnosis{
        .kind = DiagnosisKind::deadlock,
        .threads = deadlock.names,
        .title =
            fmt::format("{} {} deadlocked", counted(total, "thread"), total == 1 ? "is" : "are"),
        .cause = "deadlock",
        .command = summary.with_virtual_threads.empty() ? "threads" : "threads --virtual",
        .is_cycle = true};
    std::vector<WaitGraph::Node> members;
    std::vector<std::string> needs;
    for (const std::size_t index : deadlock.threads) {
      const JavaThread& thread = scene.threads[index];
      if (const auto node = graph.thread_with(running_id(thread))) members.push_back(*node);
      diagnosis.waits.push_back(quote_thread(thread) + in_site(thread));
      diagnosis.waits.push_back(thread.awaited ? thread.awaited->description : "a lock");
      if (needs.size() < kNeedsShown)
        needs.push_back(fmt::format("{} needs {}", quote_thread(thread), describe_need(thread)));
    }
    if (const std::size_t victims = graph.threads_behind(members, seen).size(); victims != 0)
      needs.push_back(counted(victims, "more thread is", "more threads are") + " stuck behind");
    diagnosis.message =
        fmt::format("Deadlock: {}. {}.", describe_cycle(scene.threads, deadlock.threads),
                    fmt::join(needs, "; "));
    found.push_back(std::move(diagnosis));
  }
}

}  // namespace vmcore
