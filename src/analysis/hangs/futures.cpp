#include "analysis/hangs/futures.hpp"

#include <array>
#include <unordered_set>

namespace vmcore {
namespace {

struct TaskWrapper {
  std::string_view class_name;
  std::string_view field;
};

constexpr auto kTaskWrappers = std::to_array<TaskWrapper>({
    {kFutureTask, "callable"},
    {"java.util.concurrent.Executors$RunnableAdapter", "task"},
    {"java.util.concurrent.CompletableFuture$AsyncSupply", "fn"},
    {"java.util.concurrent.CompletableFuture$AsyncRun", "fn"},
    {"java.util.concurrent.ForkJoinTask$AdaptedCallable", "callable"},
    {"java.util.concurrent.ForkJoinTask$AdaptedInterruptibleCallable", "callable"},
    {"java.util.concurrent.ForkJoinTask$AdaptedInterruptibleRunnable", "runnable"},
    {"java.util.concurrent.ForkJoinTask$AdaptedRunnable", "runnable"},
    {"java.util.concurrent.ForkJoinTask$AdaptedRunnableAction", "runnable"},
    {"java.util.concurrent.ForkJoinTask$RunnableExecuteAction", "runnable"},
});

std::optional<Object> unwrap_task(const Object& task, std::vector<Address>& blockers) {
  for (const auto& [class_name, field] : kTaskWrappers) {
    const std::optional<Object> wrapper = task.as(class_name);
    if (!wrapper) continue;
    if (class_name == kFutureTask) blockers.push_back(task.address());
    if (const auto future = field == "fn" ? wrapper->follow("dep") : std::nullopt) {
      const std::vector<Address> signallers = signallers_of(*future);
      blockers.insert(blockers.end(), signallers.begin(), signallers.end());
    }
    return wrapper->follow(field);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Address> signallers_of(const Object& future) {
  std::vector<Address> signallers;
  std::unordered_set<Address> seen;
  for (std::vector<Object> pending{future}; !pending.empty();) {
    const std::optional<Object> stage = pending.back().as(kCompletableFuture);
    pending.pop_back();
    if (!stage || stage->field("result").address()) continue;
    for (auto step = stage->follow("stack"); step && seen.insert(step->address()).second;
         step = step->follow("next")) {
      const std::string& name = step->java_class().name;
      if (name.ends_with("$Signaller")) signallers.push_back(step->address());
      // Another future may complete a stage that takes either of two.
      const bool is_either = name.find("$Or") != std::string::npos || name.ends_with("$AnyOf");
      if (is_either || !step->has_field("dep")) continue;
      if (const std::optional<Object> dependent = step->follow("dep"))
        pending.push_back(*dependent);
    }
  }
  return signallers;
}

QueuedTask read_queued_task(Object task) {
  constexpr int kMostWrappers = 8;
  QueuedTask queued;
  for (int i = 0; i < kMostWrappers; ++i) {
    const std::optional<Object> inner = unwrap_task(task, queued.blockers);
    if (!inner) break;
    task = *inner;
  }
  queued.java_class = &task.java_class();
  return queued;
}

}  // namespace vmcore
