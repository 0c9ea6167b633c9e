#include "vmcore/report/crash.hpp"

#include <algorithm>
#include <ranges>

#include "vmcore/base/text.hpp"
#include "vmcore/cpu/cpu.hpp"
#include "vmcore/report/frames.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report {
namespace {

std::span<const std::string_view> names_of(const Registers& registers) {
  return registers.cpu != nullptr ? registers.cpu->register_names : std::span<std::string_view>();
}

void write_top_frames(TextWriter& text, const JavaThread& thread) {
  constexpr std::size_t kLines = 10;
  constexpr std::size_t kNativeLines = 6;
  const auto is_java = [](const Frame& frame) { return frame.kind != FrameKind::native; };
  std::span<const Frame> frames = thread.frames;
  std::size_t room = kLines;
  if (const auto first = std::ranges::find_if(frames, is_java); first != frames.end()) {
    // How the VM started the thread is no news, and deep native code must not hide its caller.
    frames = {frames.begin(), std::ranges::find_if(frames | std::views::reverse, is_java).base()};
    if (const std::size_t native = first - frames.begin(); native > kNativeLines) {
      write_frame_lines(text, frames.first(kNativeLines - 1));
      text.line("  ... {} more native frames", with_commas(native - kNativeLines + 1));
      frames = frames.subspan(native);
      room -= kNativeLines;
    }
  }
  const std::size_t shown = frames.size() <= room ? frames.size() : room - 1;
  write_frame_lines(text, frames.first(shown));
  if (shown < frames.size()) {
    text.line("  ... {} more; the threads command shows all", with_commas(frames.size() - shown));
  }
}

void write_signal_members(JsonWriter& json, const Crash& crash) {
  constexpr std::array kAccesses{"read", "write", "execute"};
  const std::optional<Signal>& signal = crash.signal;
  json.member("signal", signal ? std::optional(signal_name(signal->number)) : std::nullopt);
  json.member("signal_code", signal ? std::optional(signal->code) : std::nullopt);
  json.member("sender_pid",
              signal && signal->code <= 0 ? std::optional(signal->sender_pid) : std::nullopt);
  json.member("fault_address", crash.fault_address());
  json.text_or_null("access",
                    crash.access ? kAccesses.at(static_cast<std::size_t>(*crash.access)) : "");
  json.member("pc", crash.registers ? std::optional(crash.registers->pc) : std::nullopt);
  if (!crash.registers) return json.key("registers").null();
  const std::span names = names_of(*crash.registers);
  json.key("registers").object([&] {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Address value(crash.registers->general[i]);
      json.member(names[i], crash.masked_registers[i] ? std::nullopt : std::optional(value));
    }
  });
}

}  // namespace

void write_frame_lines(TextWriter& text, std::span<const Frame> frames) {
  constexpr std::size_t kFrameCharacters = 150;
  for (const Frame& frame : frames) {
    text.line("  at {}{}", shorten(frame_name(frame), kFrameCharacters),
              frame.approximate ? " (approximate)" : "");
  }
}

bool has_telling_registers(const CrashScene& scene) {
  return scene.crash && scene.crash->registers && scene.crash->signal->code > 0;
}

void write_registers(TextWriter& text, const Crash& crash) {
  constexpr std::size_t kPerLine = 4;
  const std::optional<Address> address = crash.fault_address();
  text.line("{} (code {}){}", signal_name(crash.signal->number), crash.signal->code,
            address ? fmt::format(" for address {}", *address) : "");
  const std::span names = names_of(*crash.registers);
  for (std::size_t first = 0; first < names.size(); first += kPerLine) {
    std::string line;
    for (std::size_t i = first; i < std::min(first + kPerLine, names.size()); ++i) {
      line += crash.masked_registers[i]
                  ? fmt::format("  {:<3} {:>18}", names[i], kMask)
                  : fmt::format("  {:<3} {:#018x}", names[i], crash.registers->general[i]);
    }
    text.line("{}", line);
  }
}

void write_crash(TextWriter& text, const CrashScene& scene) {
  if (const JavaThread* thread = scene.crashed_thread(); thread && !thread->frames.empty()) {
    write_top_frames(text, *thread);
    text.blank();
  }
  if (has_telling_registers(scene)) {
    write_registers(text, *scene.crash);
    text.blank();
  }
}

void write_crash(JsonWriter& json, const CrashScene& scene) {
  if (!scene.crash) return json.key("crash").null();
  const Crash& crash = *scene.crash;
  const JavaThread* thread = scene.crashed_thread();
  json.key("crash").object([&] {
    json.member("kind", name_of(crash.kind));
    write_signal_members(json, crash);
    json.text_or_null("message", crash.message);
    json.text_or_null("source", crash.source);
    json.member("thread", thread != nullptr ? std::optional(thread->name) : std::nullopt);
    json.member("tid", thread != nullptr ? std::optional(thread->tid) : std::nullopt);
    json.objects("frames", thread != nullptr ? std::span(thread->frames) : std::span<const Frame>(),
                 [&](const Frame& frame) { write_frame_members(json, frame); });
  });
}

}  // namespace vmcore::report
