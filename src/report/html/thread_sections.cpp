#include <utility>

#include "report/html/sections.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/frames.hpp"

namespace vmcore::report::html {
namespace {

std::string thread_title(const JavaThread& thread) {
  constexpr std::size_t kNameCharacters = 120;
  return thread.name.empty() ? fmt::format("#{}", thread.id)
                             : shorten(thread.name, kNameCharacters);
}

std::string_view frame_style(const Frame& frame, const Frame* site) {
  if (&frame == site) return "site";
  return frame.kind == FrameKind::native ? "native" : "java";
}

/// A very deep stack keeps both its ends. Locks are shown only if it is one thread's.
void write_stack_block(Page& page, const JavaThread& thread, bool with_locks) {
  constexpr std::size_t kNewest = 150;
  constexpr std::size_t kOldest = 30;
  if (thread.frames.empty() && thread.broken_because.empty())
    return page.add("<p class='more'>No Java frames.</p>");
  const Frame* site = java_site(thread);
  const LockWait* wait = thread.waiting_for ? &*thread.waiting_for : nullptr;
  const auto write = [&](const Frame& frame) {
    page.add("<span class='{}'>", frame_style(frame, site));
    page.lines([&](TextWriter& text) {
      if (!with_locks) return write_frame_line(text, frame);
      write_frame(text, frame,
                  frame.kind == FrameKind::native ? nullptr : std::exchange(wait, nullptr));
    });
    page.add("</span>");
  };
  const std::span<const Frame> frames = thread.frames;
  const std::size_t oldest = frames.size() > kNewest + kOldest ? kOldest : 0;
  page.add("<pre class='stack'>");
  for (const auto& [part, most] :
       {std::pair(frames.first(frames.size() - oldest), oldest != 0 ? kNewest : kAll),
        std::pair(frames.last(oldest), kAll)}) {
    if (const std::uint64_t left = page.list(part, most, write); left != 0)
      page.add("<span class='native'>... {} left out</span>\n", counted(left, "frame"));
  }
  if (!thread.broken_because.empty())
    page.add("<span class='broken'>stack broken: {}</span>", thread.broken_because);
  page.add("</pre>\n");
}

void write_state_tag(Page& page, const JavaThread& thread) {
  if (thread.crashed) page.add("<span class='tag bad'>crashed</span>");
  if (thread.is_virtual) page.add("<span class='tag'>virtual</span>");
  if (thread.state.empty()) return;
  const Tone tone = thread.state == "BLOCKED"    ? Tone::warning
                    : thread.state == "RUNNABLE" ? Tone::good
                                                 : Tone::plain;
  page.add("<span class='tag {}'>{}</span>", name_of(tone), thread.state);
}

void write_thread_group(Page& page, const ThreadDump& dump, const ThreadGroup& group) {
  constexpr std::uint64_t kMostNames = 20;
  const JavaThread& first = dump.threads[group.front()];
  page.add("<details class='item'><summary><span class='count'>{}</span><b>{}</b>",
           with_commas(group.size()), thread_title(first));
  if (group.size() > 1) page.add(" and {} more", with_commas(group.size() - 1));
  write_state_tag(page, first);
  if (const Frame* site = java_site(first))
    page.add("<code class='aside'>{}</code>", short_frame_name(*site));
  page.add("</summary>");
  if (group.size() > 1) {
    page.add("<p class='names'>");
    const std::uint64_t left = page.list(group, kMostNames, [&](std::size_t index) {
      page.add("<span class='tag'>{}</span> ", thread_title(dump.threads[index]));
    });
    if (left != 0) page.add("and {} more", with_commas(left));
    page.add("</p>");
  }
  if (group.size() > 1 && first.awaited && first.awaited->is_lock()) {
    page.add("<p>All wait for {}", first.awaited->description);
    if (first.waiting_for && first.waiting_for->owner_name)
      page.add(", held by <b>{}</b>", *first.waiting_for->owner_name);
    page.add("</p>");
  }
  write_stack_block(page, first, group.size() == 1);
  page.add("</details>\n");
}

void write_cycle(Page& page, const ThreadDump& dump, const Deadlock& deadlock) {
  constexpr std::uint64_t kMostInCycle = 20;
  page.add("<div class='card bad'><h3>A cycle of {}</h3>",
           counted(deadlock.threads.size(), "thread"));
  std::size_t position = 0;
  const std::uint64_t left = page.list(deadlock.threads, kMostInCycle, [&](std::size_t index) {
    const JavaThread& thread = dump.threads[index];
    const JavaThread& owner = dump.threads[deadlock.threads[++position % deadlock.threads.size()]];
    const LockWait wait = thread.waiting_for.value_or(LockWait());
    page.add(
        "<details class='item'><summary><b>{}</b> waits for <code>{}</code> held by <b>{}</b>"
        "</summary>",
        thread_title(thread),
        thread.awaited && thread.awaited->kind > AwaitedKind::exclusive_lock
            ? thread.awaited->description
            : show_lock(wait.object, wait.type),
        thread_title(owner));
    write_stack_block(page, thread, true);
    page.add("</details>\n");
  });
  page.left_out(left, "threads", "threads");
  page.add("</div>\n");
}

}  // namespace

void write_crashed_stack(Page& page, const CrashScene& scene) {
  const JavaThread* thread = scene.crashed_thread();
  if (thread == nullptr) return;
  page.section("crash", "Crashed thread");
  page.add("<p class='lead'><b>{}</b>, thread id {}</p>", thread_title(*thread), thread->tid);
  write_stack_block(page, *thread, true);
  if (!has_telling_registers(scene)) return;
  page.add("<details class='item'><summary>Registers</summary><pre>");
  page.lines([&](TextWriter& text) { write_registers(text, scene, Detail::all); });
  page.add("</pre></details>\n");
}

void write_deadlocks(Page& page, const Attempted<ThreadDump>& threads) {
  constexpr std::uint64_t kMostDeadlocks = 50;
  if (!threads.result || threads.result->deadlocks.empty()) return;
  const ThreadDump& dump = *threads.result;
  page.section("deadlocks", "Deadlocks");
  page.left_out(page.list(dump.deadlocks, kMostDeadlocks,
                          [&](const Deadlock& each) { write_cycle(page, dump, each); }),
                "deadlocks", "threads --virtual");
}

void write_thread_groups(Page& page, const Attempted<ThreadDump>& threads) {
  constexpr std::uint64_t kMostGroups = 500;
  constexpr std::size_t kAllowance = 1'500'000;
  page.section("threads", "Threads", kAllowance);
  if (!threads.result) return page.unavailable(threads.why_not);
  const ThreadDump& dump = *threads.result;
  page.add(
      "<p class='lead'>{} in {} with equal stacks, the largest first.</p>"
      "<div data-filter='Filter by name, state or frame'>",
      counted(dump.threads.size(), "thread"), counted(dump.groups.size(), "group"));
  const std::uint64_t left = page.list(dump.groups, kMostGroups, [&](const ThreadGroup& group) {
    write_thread_group(page, dump, group);
  });
  page.add("</div>");
  page.left_out(left, "groups", "threads --virtual --group");
}

}  // namespace vmcore::report::html
