#include "vmcore/report/summary.hpp"
#include "cli/lost_vm.hpp"
#include "vmcore/report/jfr_recovery.hpp"
#include "vmcore/report/native_summary.hpp"

namespace vmcore::cli {
namespace {

void run_summary(Invocation& call) {
  constexpr std::uint64_t kTopClasses = 10;
  constexpr std::uint64_t kTopThreads = 10;
  constexpr std::uint64_t kTopFrames = 25;
  const auto detail = call.has("all") ? report::Detail::all : report::Detail::one_screen;
  const Dump& dump = call.dump();
  report::Masker masker = call.masker();
  if (auto native = native_summary(dump, NativeFramesFor::all_threads, call.findings())) {
    masker.mask(*native);
    const std::uint64_t top = call.top(detail == report::Detail::all ? kAll : kTopFrames);
    return call.answer_with(
        [&](report::TextWriter& text) { write_text(text, *native, top, detail); },
        [&](report::JsonWriter& json) { write_json(json, *native, top); });
  }
  if (answer_without_vm(call, report::write_process_as_summary, call.top(kTopThreads))) return;
  Summary summary = summarize(call.runtime(), call.jobs(), call.findings());
  add_leak_suspect(summary, [&]() -> const HeapGraph& { return call.graph(); }, call.findings());
  auto recording = jfr::last_events(call.runtime(), report::kLastEvents, call.findings());
  masker.mask(summary);
  masker.mask(recording);
  const std::uint64_t top = call.has("top") ? call.top() : kTopClasses;
  call.answer_with(
      [&](report::TextWriter& text) {
        // The registers take the room on the screen, and say more about a fault.
        const bool is_crowded =
            has_telling_registers(summary.scene) && !call.has("top") && !call.has("all");
        write_text(text, summary, is_crowded ? kTopClasses / 2 : top, detail);
        write_text(text, recording);
      },
      [&](report::JsonWriter& json) {
        write_json(json, summary, top);
        write_json(json, recording);
      });
}

}  // namespace

Command summary_command() {
  return {.name = "summary",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "what happened, on one screen",
          .details =
              "Says why the process ended or hung, with the failing thread's stack, then "
              "how full the heap is and which classes fill it. If it ran out of memory, also names "
              "the first leak suspect. If a flight recording was running, shows its last events. "
              "For a process without a JVM, gives the signal and the native stack.",
          .example = "core.1234",
          .options = {{"top", "N", "list N classes instead of 10"},
                      {"all", "",
                       "add the whole stack, and what each register and top stack word points to"}},
          .run = run_summary,
          .masks_secrets = true};
}

}  // namespace vmcore::cli
