#include "vmcore/report/threads.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "vmcore/base/text.hpp"
#include "vmcore/report/thread_lines.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {
namespace {

std::string_view activity_of(const JavaThread& thread) {
  if (thread.state == "BLOCKED") return "waiting for monitor entry";
  if (thread.state_detail == "on object monitor" ||
      (thread.waiting_for && thread.waiting_for->initializing != nullptr))
    return "in Object.wait()";
  return thread.state_detail.empty() ? "runnable" : "waiting on condition";
}

void write_state_line(TextWriter& text, const JavaThread& thread) {
  if (thread.state.empty()) return;
  text.line("   java.lang.Thread.State: {}{}", thread.state,
            thread.state_detail.empty() ? "" : fmt::format(" ({})", thread.state_detail));
}

void write_thread_header(TextWriter& text, const JavaThread& thread) {
  write_thread_title(text, thread);
  if (thread.crashed) text.line("   This thread crashed");
  if (thread.carrier_id != 0) text.line("   Mounted on thread #{}", thread.carrier_id);
}

void write_frames(TextWriter& text, std::span<const Frame> frames, const LockWait* wait) {
  for (const Frame& frame : frames) {
    write_frame(text, frame,
                frame.kind == FrameKind::native ? nullptr : std::exchange(wait, nullptr));
  }
}

void write_break(TextWriter& text, const JavaThread& thread) {
  if (!thread.broken_because.empty()) text.tabbed_line("- stack broken: {}", thread.broken_because);
}

void write_stack(TextWriter& text, const JavaThread& thread) {
  const LockWait* wait = thread.waiting_for ? &*thread.waiting_for : nullptr;
  if (!thread.mounted) {
    write_frames(text, thread.frames, wait);
  } else {
    // As in jstack, the carrier's own frames come first.
    const auto own =
        std::ranges::find_if(thread.frames | std::views::reverse, &Frame::in_virtual_thread).base();
    text.line("   Carrying virtual thread #{}", thread.mounted->id);
    write_frames(text, {own, thread.frames.end()}, nullptr);
    if (own != thread.frames.begin())
      text.line("   Mounted virtual thread #{}", thread.mounted->id);
    write_frames(text, {thread.frames.begin(), own}, wait);
  }
  write_break(text, thread);
}

/// The java.util.concurrent locks that some thread waits for, by their owner's id and address.
using AwaitedSynchronizers = std::map<std::int64_t, std::map<Address, ObjectType>>;

AwaitedSynchronizers awaited_synchronizers(const ThreadDump& dump) {
  AwaitedSynchronizers found;
  for (const JavaThread& thread : dump.threads) {
    const std::optional<LockWait>& wait = thread.waiting_for;
    if (wait && wait->kind == WaitKind::park && wait->owner_id != 0) {
      found[wait->owner_id].emplace(wait->object, wait->type);
    }
  }
  return found;
}

void write_thread(TextWriter& text, const JavaThread& thread, const AwaitedSynchronizers& awaited) {
  write_thread_header(text, thread);
  write_stack(text, thread);
  text.blank();
  const auto held = awaited.find(thread.mounted ? thread.mounted->id : thread.id);
  if (held == awaited.end()) return;
  text.line("   Locked ownable synchronizers:");
  for (const auto& [object, type] : held->second) text.tabbed_line("- {}", show_lock(object, type));
  text.blank();
}

using ThreadNames = std::unordered_map<std::int64_t, const std::string*>;

ThreadNames names_by_id(const ThreadDump& dump) {
  ThreadNames names;
  for (const JavaThread& thread : dump.threads) {
    names.emplace(thread.id, &thread.name);
    if (thread.mounted) names.emplace(thread.mounted->id, &thread.mounted->name);
  }
  return names;
}

void write_shared_lock(TextWriter& text, const JavaThread& waiter, const ThreadNames& names) {
  constexpr std::size_t kShownHolders = 5;
  constexpr std::size_t kNameCharacters = 80;
  if (!waiter.awaited || !waiter.awaited->is_lock()) return;
  const Awaited& lock = *waiter.awaited;
  const std::string unlisted =
      waiter.waiting_for ? waiter.waiting_for->owner_name.value_or("") : "";
  std::vector<std::string> holders;
  for (const std::int64_t id : first_of(lock.holder_ids, kShownHolders)) {
    const auto found = names.find(id);
    holders.push_back(
        show_thread(found != names.end() ? *found->second : unlisted, id, kNameCharacters));
  }
  if (lock.has_dead_owner && !holders.empty()) holders.front() += " (ended)";
  if (holders.size() < lock.holder_ids.size()) holders.emplace_back("and more");
  text.line("   All wait for {}{}{}", lock.description, holders.empty() ? "" : ", held by ",
            fmt::join(holders, ", "));
}

void write_group(TextWriter& text, const ThreadDump& dump, const ThreadGroup& group,
                 const ThreadNames& all_names) {
  constexpr std::size_t kShownNames = 5;
  const JavaThread& first = dump.threads[group.front()];
  std::vector<std::string> names;
  for (const std::size_t index : first_of(group, kShownNames)) {
    const JavaThread& thread = dump.threads[index];
    names.push_back(thread.name.empty() ? fmt::format("#{}", thread.id) : '"' + thread.name + '"');
  }
  const std::size_t more = group.size() - names.size();
  text.line("{}: {}{}", counted(group.size(), first.is_virtual ? "virtual thread" : "thread"),
            fmt::join(names, ", "),
            more != 0 ? fmt::format(" and {} more", with_commas(more)) : "");
  write_state_line(text, first);
  write_shared_lock(text, first, all_names);
  for (const Frame& frame : first.frames) write_frame_line(text, frame);
  write_break(text, first);
  text.blank();
}

void write_deadlock_text(TextWriter& text, const ThreadDump& dump, const Deadlock& deadlock) {
  // As in a thread's header, the number follows the name; here only where there is no name.
  const auto title = [&](std::size_t position) {
    const JavaThread& thread = dump.threads[deadlock.threads[position % deadlock.threads.size()]];
    return thread.name.empty() ? fmt::format("\"\" #{}", thread.id) : '"' + thread.name + '"';
  };
  text.line("Found one Java-level deadlock:");
  text.line("=============================");
  for (std::size_t i = 0; i < deadlock.threads.size(); ++i) {
    const JavaThread& thread = dump.threads[deadlock.threads[i]];
    const LockWait wait = thread.waiting_for.value_or(LockWait());
    text.line("{}:", title(i));
    if (thread.awaited->kind > AwaitedKind::exclusive_lock) {
      text.line("  waiting for {},", thread.awaited->description);
    } else if (wait.kind == WaitKind::park) {
      text.line("  waiting for ownable synchronizer {:#018x}, ({}),", wait.object.value(),
                show_type(wait.type));
    } else {
      text.line("  waiting to lock monitor {:#018x} (object {:#018x}, {}),", wait.monitor.value(),
                wait.object.value(), show_type({wait.type.java_class}));
    }
    text.line("  which is held by {}", title(i + 1));
  }
  text.blank();
  text.line("Java stack information for the threads listed above:");
  text.line("===================================================");
  for (std::size_t i = 0; i < deadlock.threads.size(); ++i) {
    text.line("{}:", title(i));
    write_stack(text, dump.threads[deadlock.threads[i]]);
  }
  text.blank();
}

void write_wait_members(JsonWriter& json, const LockWait& wait) {
  json.member("kind", name_of(wait.kind));
  json.reference("object", wait.object);
  write_class_name(json, "class", wait.type.java_class);
  json.member("owner", wait.owner_name);
  json.member("owner_id", wait.owner_id != 0 ? std::optional(wait.owner_id) : std::nullopt);
}

void write_awaited_members(JsonWriter& json, const Awaited& awaited) {
  constexpr std::size_t kMostHolders = 100;
  json.member("kind", name_of(awaited.kind));
  json.member("address", awaited.address);
  json.member("description", awaited.description);
  json.values("holder_ids", first_of(awaited.holder_ids, kMostHolders));
}

void write_thread_members(JsonWriter& json, const JavaThread& thread, bool with_values) {
  const auto unless_empty = [&]<class T>(std::string_view name, const T& content) {
    content == T() ? json.key(name).null() : json.member(name, content);
  };
  json.member("name", thread.name);
  unless_empty("tid", thread.tid);
  unless_empty("id", thread.id);
  unless_empty("state", thread.state);
  unless_empty("state_detail", thread.state_detail);
  json.member("virtual", thread.is_virtual);
  json.member("daemon", thread.daemon);
  json.member("crashed", thread.crashed);
  json.reference("object", thread.object);
  if (thread.mounted) json.member("carrying", thread.mounted->id);
  if (thread.is_virtual) unless_empty("carrier", thread.carrier_id);
  json.key("waiting_for");
  thread.waiting_for ? json.object([&] { write_wait_members(json, *thread.waiting_for); })
                     : json.null();
  json.key("awaited");
  thread.awaited ? json.object([&] { write_awaited_members(json, *thread.awaited); }) : json.null();
  json.objects("frames", thread.frames,
               [&](const Frame& frame) { write_frame_members(json, frame, with_values); });
  unless_empty("broken_because", thread.broken_because);
}

}  // namespace

void write_thread_title(TextWriter& text, const JavaThread& thread) {
  constexpr std::uint64_t kPageMask = 0xfff;
  if (thread.is_virtual) {
    text.line("\"{}\" #{} virtual tid={:#018x} nid={:#x} {}", thread.name, thread.id,
              thread.object.value(), static_cast<std::uint32_t>(thread.tid), activity_of(thread));
  } else if (!thread.address) {
    text.line("\"{}\" nid={:#x}", thread.name, static_cast<std::uint32_t>(thread.tid));
  } else {
    const Address sp = thread.frames.empty() ? Address() : thread.frames.front().sp;
    text.line("\"{}\" #{} {}prio={} tid={:#018x} nid={:#x} {} [{:#018x}]", thread.name, thread.id,
              thread.daemon ? "daemon " : "", thread.priority, thread.address.value(),
              static_cast<std::uint32_t>(thread.tid), activity_of(thread), sp.value() & ~kPageMask);
  }
  write_state_line(text, thread);
}

void write_text(TextWriter& text, const ThreadDump& dump, std::uint64_t top) {
  text.line("Full thread dump {} ({}):", dump.vm.name, dump.vm.version);
  text.blank();
  const AwaitedSynchronizers awaited = awaited_synchronizers(dump);
  const ThreadNames names = dump.groups.empty() ? ThreadNames() : names_by_id(dump);
  for (const ThreadGroup& group : first_of(dump.groups, top)) {
    group.size() == 1 ? write_thread(text, dump.threads[group.front()], awaited)
                      : write_group(text, dump, group, names);
  }
  for (const JavaThread& thread : first_of(dump.threads, dump.options.grouped ? 0 : top)) {
    write_thread(text, thread, awaited);
  }
  text.omitted(top, dump.options.grouped ? dump.groups.size() : dump.threads.size());
  for (const Deadlock& deadlock : dump.deadlocks) write_deadlock_text(text, dump, deadlock);
  if (!dump.deadlocks.empty()) text.line("Found {}.", counted(dump.deadlocks.size(), "deadlock"));
}

void write_json(JsonWriter& json, const ThreadDump& dump, std::uint64_t top) {
  const bool with_values = dump.options.with_values;
  if (dump.options.grouped) {
    json.objects("threads", first_of(dump.groups, top), [&](const ThreadGroup& group) {
      write_thread_members(json, dump.threads[group.front()], with_values);
      json.member("count", group.size());
      json.values("names",
                  group | std::views::transform([&](std::size_t index) -> const std::string& {
                    return dump.threads[index].name;
                  }));
    });
  } else {
    json.objects("threads", first_of(dump.threads, top), [&](const JavaThread& thread) {
      write_thread_members(json, thread, with_values);
    });
  }
  write_deadlocks(json, dump.deadlocks);
}

void write_deadlocks(JsonWriter& json, const std::vector<Deadlock>& deadlocks) {
  json.key("deadlocks").array([&] {
    for (const Deadlock& deadlock : deadlocks) {
      json.array([&] {
        for (const std::string& name : deadlock.names) json.value(name);
      });
    }
  });
}

}  // namespace vmcore::report
