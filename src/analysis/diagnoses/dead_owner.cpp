#include <map>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_dead_owners(const Summary& summary, std::vector<Diagnosis>& found) {
  const std::vector<JavaThread>& threads = summary.all_threads();
  std::map<Address, std::vector<std::size_t>> by_lock;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const std::shared_ptr<const Awaited>& lock = threads[i].awaited;
    if (lock && lock->has_dead_owner) by_lock[lock->address].push_back(i);
  }
  if (by_lock.empty()) return;
  const WaitGraph graph(threads);
  std::vector<bool> seen(graph.size());
  for (auto& [address, waiters] : by_lock) {
    const JavaThread& first = ThreadSet(threads, waiters).typical();
    const std::string owner = first.waiting_for ? first.waiting_for->owner_name.value_or("") : "";
    const std::vector<std::size_t> behind =
        graph.threads_behind(waiters, seen, WaitGraph::Through::locks);
    waiters.insert(waiters.end(), behind.begin(), behind.end());
    const ThreadSet stuck(threads, waiters);
    found.push_back(
        {.kind = DiagnosisKind::dead_owner,
         .message = fmt::format("Thread {} ended without releasing {}, so {} will wait for ever{}.",
                                quote_thread_name(owner), first.awaited->description, stuck.label(),
                                in_site(first)),
         .threads = stuck.names(),
         .holder = owner,
         .title = "a lock's owner has ended",
         .cause = cause_at("wait for a dead owner", first),
         .command = "threads --group",
         .waits = {stuck.label() + in_site(first), first.awaited->description,
                   quote_thread_name(owner) + ", which has ended"}});
  }
}

}  // namespace vmcore
