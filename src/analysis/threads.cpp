#include "vmcore/analysis/threads.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "vmcore/analysis/describe.hpp"
#include "vmcore/analysis/mixed_stacks.hpp"

namespace vmcore {
namespace {

/// Moves the frames of a carrier's virtual thread, and the native ones above them, to a thread of
/// their own.
JavaThread unmount(JavaThread& carrier) {
  const MountedThread& mounted = *carrier.mounted;
  JavaThread thread;
  thread.name = mounted.name;
  thread.id = mounted.id;
  thread.object = mounted.object;
  thread.state = mounted.state;
  thread.state_detail = mounted.state_detail;
  thread.is_virtual = true;
  thread.daemon = true;
  thread.tid = carrier.tid;
  thread.carrier_id = carrier.id;
  thread.crashed = carrier.crashed;
  thread.waiting_for = std::exchange(carrier.waiting_for, std::nullopt);
  const auto end =
      std::ranges::find_if(carrier.frames | std::views::reverse, &Frame::in_virtual_thread).base();
  std::move(carrier.frames.begin(), end, std::back_inserter(thread.frames));
  carrier.frames.erase(carrier.frames.begin(), end);
  return thread;
}

void add_virtual_threads(const Runtime& runtime, const StackOptions& options, unsigned jobs,
                         std::vector<JavaThread>& threads, Findings& findings) {
  std::vector<JavaThread> mounted;
  for (JavaThread& thread : threads) {
    if (thread.mounted) mounted.push_back(unmount(thread));
  }
  std::ranges::move(mounted, std::back_inserter(threads));
  findings.attempt("unmounted virtual threads", [&] {
    std::vector<JavaThread> unmounted =
        runtime.threads().unmounted_threads(options, jobs, findings);
    threads.insert(threads.end(), std::move_iterator(unmounted.begin()),
                   std::move_iterator(unmounted.end()));
  });
}

std::vector<FrameValue*> values_of(Frame& frame) {
  std::vector<FrameValue*> values;
  values.reserve(frame.locals.size() + frame.stack.size() + frame.monitors.size());
  for (FrameValue& value : frame.locals) values.push_back(&value);
  for (FrameValue& value : frame.stack) values.push_back(&value);
  for (FrameMonitor& monitor : frame.monitors) values.push_back(&monitor.owner);
  return values;
}

/// Adds the text of Strings and other values, and reports the references that must lead to an
/// object and do not.
void describe_frame_values(const Runtime& runtime, std::vector<JavaThread>& threads,
                           Findings& findings) {
  Findings ignored;
  const Describer certain(runtime, findings);
  const Describer doubtful(runtime, ignored);
  for (JavaThread& thread : threads) {
    for (Frame& frame : thread.frames) {
      std::vector<FrameValue*> pending = values_of(frame);
      while (!pending.empty()) {
        FrameValue& value = *pending.back();
        pending.pop_back();
        for (FrameValue& field : value.fields) pending.push_back(&field);
        const JavaClass* type = value.referent.java_class;
        if (!value.object()) continue;
        if (type != nullptr && type->name != "java.lang.String") {
          ignored.attempt("a value",
                          [&] { value.display = try_display({runtime, value.object()}); });
          continue;
        }
        const bool is_certain = !value.guessed && !runtime.gc().is_in_gc_pause();
        value.text = (is_certain ? certain : doubtful)
                         .referent(value.object(), "a value in " + frame_name(frame))
                         .text;
      }
    }
  }
}

std::string stack_key(const JavaThread& thread) {
  std::string key = fmt::format("{} {} {} {} {}\n", thread.crashed, thread.is_virtual, thread.state,
                                thread.state_detail, thread.broken_because);
  if (thread.awaited && thread.awaited->is_lock()) key += thread.awaited->description;
  for (const Frame& frame : thread.frames) key.append(frame_name(frame)).push_back('\n');
  return key;
}

}  // namespace

std::vector<ThreadGroup> group_threads(std::span<const JavaThread> threads) {
  std::vector<ThreadGroup> groups;
  std::unordered_map<std::string, std::size_t> by_key;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const auto [found, is_new] = by_key.try_emplace(stack_key(threads[i]), groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(i);
  }
  std::ranges::stable_sort(groups, std::greater(), &ThreadGroup::size);
  return groups;
}

ThreadDump dump_threads(const Runtime& runtime, const ThreadDumpOptions& options, unsigned jobs,
                        Findings& findings) {
  const StackOptions stack_options{options.with_values};
  ThreadDump dump{runtime.vm(), options,
                  runtime.threads().platform_threads(stack_options, jobs, findings)};
  std::optional<Crash> crash;
  findings.attempt("the crash", [&] { crash = runtime.crash(findings); });
  findings.attempt("native frames", [&] {
    add_native_frames(
        runtime, crash,
        options.with_native_frames ? NativeFramesFor::all_threads : NativeFramesFor::crashed_thread,
        dump.threads, findings);
  });
  for (JavaThread& thread : dump.threads) thread.crashed = is_crashed(thread, crash);

  if (options.with_virtual_threads) {
    add_virtual_threads(runtime, stack_options, jobs, dump.threads, findings);
  }
  if (options.with_values) describe_frame_values(runtime, dump.threads, findings);
  link_waits(runtime, dump.threads, jobs, findings);
  dump.deadlocks = find_deadlocks(dump.threads);
  if (options.grouped) dump.groups = group_threads(dump.threads);
  return dump;
}

}  // namespace vmcore
