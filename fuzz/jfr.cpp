// A flight recording, counted and printed in both ways.
#include "vmcore/report/jfr.hpp"

#include "refusals.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  allow_refusal([&] {
    constexpr int kEvents = 200;
    constexpr std::uint64_t kFrames = 64;
    const Bytes recording(data, size);
    Findings findings;
    report::Output output;
    report::TextWriter text(output);
    write_text(text, jfr::count_events(recording, findings), kEvents);
    jfr::EventReader events(recording, "*", findings);
    for (int i = 0; i < kEvents; ++i) {
      const std::optional<jfr::Event> event = events.next();
      if (!event) return;
      output = report::Output();
      write_text(text, *event, kFrames);
      report::JsonWriter json(output);
      json.object([&] { write_json(json, *event, kFrames); });
    }
  });
  return 0;
}
