#include <algorithm>
#include <map>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

/// Fewer threads than this queue up in any busy program.
constexpr std::size_t kManyWaiters = 8;

const Frame* top_java_frame(const JavaThread& thread) {
  const auto found = std::ranges::find_if(
      thread.frames, [](const Frame& frame) { return frame.kind != FrameKind::native; });
  return found != thread.frames.end() ? &*found : nullptr;
}

/// Whether another thread is to blame for its wait, or is about to be.
bool is_behind_an_owner(const JavaThread& thread) {
  const Awaited* lock = thread.awaited.get();
  if (lock == nullptr) return false;
  return lock->kind == AwaitedKind::native_mutex ? !lock->holder_ids.empty()
                                                 : lock->kind <= AwaitedKind::class_initialization;
}

const std::string& running_detail(const JavaThread& thread) {
  return thread.mounted ? thread.mounted->state_detail : thread.state_detail;
}

/// What a holder does instead of going on; empty if it runs, and its lock may be changing hands.
std::string describe_stall(const JavaThread& holder) {
  const Frame* top = top_java_frame(holder);
  if (top == nullptr || is_behind_an_owner(holder)) return {};
  if (holder.awaited) return "waits for " + holder.awaited->description;
  const std::string& detail = running_detail(holder);
  if (detail == "sleeping") return "sleeps";
  if (detail == "parking") return "is parked";
  if (running_state(holder).ends_with("WAITING")) {
    // On its way into or out of wait(), it still has that monitor.
    const bool has_let_go =
        holder.waiting_for && holder.waiting_for->owner_id != running_id(holder);
    return has_let_go ? "is in Object.wait()" : "";
  }
  const std::string& owner = top->method().class_name;
  const bool is_brief = owner.starts_with("java.lang.") || owner.ends_with(".Unsafe");
  if (top->kind != FrameKind::native_method || is_brief || running_state(holder) != "RUNNABLE")
    return {};
  return fmt::format("is in native method {}.{}", owner, top->method().name);
}

/// The threads that a deadlock already explains.
std::vector<bool> mark_deadlocked(const Summary& summary, const WaitGraph& graph) {
  std::vector<WaitGraph::Node> members;
  for (const Deadlock& deadlock : summary.scene.deadlocks) {
    for (const std::size_t index : deadlock.threads) {
      if (const auto node = graph.thread_with(running_id(summary.scene.threads[index])))
        members.push_back(*node);
    }
  }
  std::vector<bool> seen(graph.size());
  graph.threads_behind(members, seen);
  return seen;
}

void add_convoys(const Summary& summary, std::vector<Diagnosis>& found) {
  const std::vector<JavaThread>& threads = summary.all_threads();
  const WaitGraph graph(threads);
  std::vector<bool> seen = mark_deadlocked(summary, graph);
  for (WaitGraph::Node node = 0; node < threads.size(); ++node) {
    const JavaThread& holder = threads[node];
    const std::string stall = seen[node] ? "" : describe_stall(holder);
    if (stall.empty()) continue;
    const std::vector<std::size_t> waiters =
        graph.threads_behind({&node, 1}, seen, WaitGraph::Through::locks);
    if (waiters.size() < kManyWaiters) continue;
    const ThreadSet queue(threads, waiters);
    const std::string& lock = threads[waiters.front()].awaited->description;
    const std::string doing = stall + in_site(holder);
    found.push_back({.kind = DiagnosisKind::contention,
                     .message = fmt::format("{} wait behind {}. Its holder {} {}.", queue.label(),
                                            lock, quote_thread(holder), doing),
                     .threads = queue.names(),
                     .holder = holder.name,
                     .title = fmt::format("{} wait for {}", queue.label(), quote_thread(holder)),
                     .cause = cause_at("convoy behind a holder", holder),
                     .command = "threads --group",
                     .waits = {queue.label() + in_site(queue.typical()), lock,
                               fmt::format("{}, which {}", quote_thread(holder), doing)}});
  }
}

/// What a thread waits for that records no holder.
struct Shortage {
  std::string resource;
  std::string_view evidence;

  auto operator<=>(const Shortage&) const = default;
};

constexpr std::string_view kStampedLockEvidence =
    "It is locked, records no owner and is not reentrant, so a waiter may hold it itself";

std::optional<Shortage> shortage_of(const JavaThread& thread) {
  if (thread.awaited && thread.awaited->kind == AwaitedKind::semaphore)
    return Shortage{
        thread.awaited->description,
        "It has no permits left, which is normal only if it hands out work to idle threads"};
  if (thread.awaited && thread.awaited->kind == AwaitedKind::stamped_lock)
    return Shortage{thread.awaited->description, kStampedLockEvidence};
  if (thread.awaited || !running_state(thread).ends_with("WAITING") ||
      running_detail(thread) == "sleeping")
    return std::nullopt;
  for (const Frame& frame : thread.frames) {
    const std::string& name = frame.method().name;
    if ((name == "getConnection" || name == "borrowConnection" || name == "borrowObject") &&
        frame.method().class_name.find("Pool") != std::string::npos) {
      return Shortage{"a connection from " + frame.method().class_name,
                      "That pool has none to hand out"};
    }
  }
  return std::nullopt;
}

/// Whether a thread may hold the lock that `waiter` wants, and go on to release it.
bool may_release_lock(const JavaThread& thread, const JavaThread& waiter) {
  const Frame* top = top_java_frame(thread);
  if (top == nullptr || thread.awaited) return false;
  if (running_state(thread) == "RUNNABLE" &&
      (!thread.daemon || top->kind != FrameKind::native_method))
    return true;
  const Frame* site = java_site(waiter);
  return site == nullptr || is_in_method(thread, site->method().class_name, site->method().name);
}

void add_shortages(const Summary& summary, std::vector<Diagnosis>& found) {
  const std::vector<JavaThread>& threads = summary.all_threads();
  std::map<Shortage, std::vector<std::size_t>> waiters;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    if (const std::optional<Shortage> shortage = shortage_of(threads[i]))
      waiters[*shortage].push_back(i);
  }
  // Each takes a look at all threads.
  std::size_t locks_left = 64;
  for (const auto& [shortage, members] : waiters) {
    const ThreadSet queue(threads, members);
    if (members.size() < kManyWaiters) {
      // A lock is not left locked while nothing runs, unlike a semaphore that serves as a signal.
      if (shortage.evidence != kStampedLockEvidence || locks_left == 0) continue;
      --locks_left;
      const JavaThread& waiter = queue.typical();
      if (std::ranges::any_of(
              threads, [&](const JavaThread& each) { return may_release_lock(each, waiter); }))
        continue;
    }
    const std::string_view verb = members.size() == 1 ? "waits" : "wait";
    const std::string site = in_site(queue.typical());
    found.push_back({.kind = DiagnosisKind::contention,
                     .message = fmt::format("{} {}{} for {}. {}.", queue.label(), verb, site,
                                            shortage.resource, shortage.evidence),
                     .threads = queue.names(),
                     .title = fmt::format("{} {} for {}", queue.label(), verb, shortage.resource),
                     .cause = cause_at("shortage", queue.typical()),
                     .command = "threads --group",
                     .waits = {queue.label() + site, shortage.resource}});
  }
}

}  // namespace

void diagnose_contention(const Summary& summary, std::vector<Diagnosis>& found) {
  // Threads queue up behind one that is reporting its crash.
  if (!summary.was_running()) return;
  const auto first = std::ssize(found);
  add_convoys(summary, found);
  add_shortages(summary, found);
  std::ranges::stable_sort(found.begin() + first, found.end(), std::greater(),
                           [](const Diagnosis& each) { return each.threads.size(); });
}

}  // namespace vmcore
