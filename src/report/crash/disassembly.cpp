#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/frames.hpp"

namespace vmcore::report {
namespace {

/// "List.get(List.java:427) in Cart.sum(Cart.java:12)", or "hash.h:7 in codec.c:31".
std::string describe_source(std::span<const Frame> frames) {
  std::vector<std::string> places;
  for (const Frame& frame : frames) {
    places.push_back(frame.kind == FrameKind::native
                         ? fmt::format("{}:{}", frame.native().source_file, frame.line.value_or(0))
                         : short_frame_name(frame));
  }
  return fmt::format("{}", fmt::join(places, " in "));
}

}  // namespace

void write_text(TextWriter& text, const Disassembly& disassembly) {
  text.line("{} is {}", disassembly.address, disassembly.description);
  text.blank();
  std::string previous;
  for (const auto& [instruction, callee, frames] : disassembly.lines) {
    const std::string code =
        callee.empty() ? instruction.text : fmt::format("{} <{}>", instruction.text, callee);
    const std::string source = describe_source(frames);
    const bool is_news = !source.empty() && std::exchange(previous, source) != source;
    text.line("{} {}  {}", instruction.range.begin == disassembly.address ? "=>" : "  ",
              instruction.range.begin, is_news ? fmt::format("{:<40}  ; {}", code, source) : code);
  }
  text.omitted(disassembly.lines.size(), disassembly.lines.size() + disassembly.omitted);
}

void write_json(JsonWriter& json, const Disassembly& disassembly) {
  json.member("address", disassembly.address);
  json.member("description", disassembly.description);
  json.objects("instructions", disassembly.lines, [&](const DisassembledLine& line) {
    json.member("address", line.instruction.range.begin);
    json.member("length", line.instruction.range.size());
    json.member("text", line.instruction.text);
    json.text_or_null("callee", line.callee);
    json.objects("frames", line.frames,
                 [&](const Frame& frame) { write_frame_members(json, frame); });
  });
}

}  // namespace vmcore::report
