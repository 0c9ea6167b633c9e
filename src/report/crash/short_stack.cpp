#include <algorithm>
#include <ranges>

#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"

namespace vmcore::report {
namespace {

/// The frames that one line stands for: one that is shown, or several that are not.
using StackLine = std::span<const Frame>;

bool is_java_frame(const Frame& frame) {
  return frame.kind != FrameKind::native;
}

std::string_view owner_if_folded(const Frame& frame) {
  return is_vm_library(module_name(frame)) ? "the VM" : plumbing_of(frame);
}

/// Each run of plumbing becomes a line. The frame that failed stays, whatever it is.
std::vector<StackLine> fold_plumbing(std::span<const Frame> frames, bool is_too_long) {
  std::vector<StackLine> lines;
  bool is_in_run = false;
  // The VM's frames are the news, unless a library of the user's called them.
  const bool has_library = std::ranges::any_of(
      frames.begin(), std::ranges::find_if(frames, is_java_frame), [](const Frame& each) {
        return !each.native().module.empty() && owner_if_folded(each).empty() &&
               module_name(each) != "libjli.so";
      });
  for (const Frame& frame : frames) {
    const bool folds = is_too_long && !lines.empty() && !frame.signal &&
                       !(has_library ? owner_if_folded(frame) : plumbing_of(frame)).empty();
    if (folds && is_in_run) {
      lines.back() = {lines.back().data(), lines.back().size() + 1};
    } else {
      lines.emplace_back(&frame, 1);
    }
    is_in_run = folds;
  }
  return lines;
}

void write_stack_lines(TextWriter& text, std::span<const StackLine> lines) {
  for (const StackLine line : lines) {
    if (line.size() == 1) {
      write_frame_lines(text, line);
      continue;
    }
    std::vector<std::string_view> owners;
    for (const Frame& frame : line) {
      if (std::ranges::count(owners, owner_if_folded(frame)) == 0)
        owners.push_back(owner_if_folded(frame));
    }
    text.line("  ... {} of {}", counted(line.size(), "frame"), fmt::join(owners, ", "));
  }
}

std::size_t count_frames(std::span<const StackLine> lines) {
  return lines.back().data() + lines.back().size() - lines.front().data();
}

}  // namespace

void write_frame_lines(TextWriter& text, std::span<const Frame> frames) {
  constexpr std::size_t kFrameCharacters = 150;
  for (const Frame& frame : frames) {
    text.line("  at {}{}", shorten(frame_name(frame), kFrameCharacters),
              frame.approximate ? " (approximate)" : "");
  }
}

void write_short_stack(TextWriter& text, std::span<const Frame> frames, std::size_t lines) {
  const std::size_t native_lines = lines / 2 + 1;
  // How the VM started the thread is no news.
  if (std::ranges::any_of(frames, is_java_frame))
    frames = {frames.begin(),
              std::ranges::find_if(frames | std::views::reverse, is_java_frame).base()};
  const auto first_java = std::ranges::find_if(frames, is_java_frame);
  const bool has_deep_native_code =
      first_java != frames.end() && std::cmp_greater(first_java - frames.begin(), native_lines);
  const std::vector<StackLine> folded =
      fold_plumbing(frames, frames.size() > lines || has_deep_native_code);
  std::span<const StackLine> rest = folded;
  // Deep native code must not hide its caller.
  const auto java =
      std::ranges::find_if(rest, [](StackLine line) { return is_java_frame(line.back()); });
  if (const std::size_t native = java - rest.begin(); java != rest.end() && native > native_lines) {
    write_stack_lines(text, rest.first(native_lines - 1));
    text.line("  ... {} more native frames",
              with_commas(count_frames(rest.first(native).subspan(native_lines - 1))));
    rest = rest.subspan(native);
    lines -= native_lines;
  }
  const std::size_t shown = rest.size() <= lines ? rest.size() : lines - 1;
  write_stack_lines(text, rest.first(shown));
  if (shown < rest.size())
    text.line("  ... {} more; the threads command shows all",
              with_commas(count_frames(rest.subspan(shown))));
}

}  // namespace vmcore::report
