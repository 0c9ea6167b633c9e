#include "cli/lost_vm.hpp"
#include "cli/output_option.hpp"
#include "vmcore/analysis/core_report.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/formats/jfr_recovery.hpp"
#include "vmcore/formats/output_file.hpp"
#include "vmcore/report/html.hpp"

namespace vmcore::cli {
namespace {

std::string make_report_page(Invocation& call) {
  const std::string& core = call.arguments().front();
  const bool has_lost_vm = note_lost_vm(call);
  report::Masker masker = call.masker();
  if (has_lost_vm) return report::html_report(masker.process(), core, call.collect_warnings());
  CoreReport core_report = compile_core_report(
      call.runtime(), [&]() -> const HeapGraph& { return call.graph(); }, call.jobs(),
      call.findings());
  constexpr std::size_t kEvents = 50;
  auto recording = jfr::last_events(call.runtime(), kEvents, call.findings());
  masker.mask(core_report);
  masker.mask(recording);
  return report::html_report(core_report, core, call.collect_warnings(),
                             recording ? &*recording : nullptr);
}

void run_report(Invocation& call) {
  OutputFile file(required_output(call, "report.html"));
  const std::string page = make_report_page(call);
  file.append(page);
  file.commit();
  call.answer_with(
      [&](report::TextWriter& text) {
        text.line("Wrote {} ({})", name_of_output(file.path()), human_bytes(page.size()));
      },
      [&](report::JsonWriter& json) {
        json.member("file", file.path().string());
        json.member("bytes", page.size());
      });
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "one HTML page with everything, to attach to a ticket",
          .details =
              "Writes the verdict, the crashed stack, deadlocks, leak suspects, a treemap of "
              "retained memory, the histogram, a map of the heap, the threads and any damage to a "
              "page that works offline and stays under 5 MB. What may be secret is masked.",
          .example = "core.1234 -o report.html",
          .options = {{"output,o", "FILE", "the file to write, or - for standard output"}},
          .run = run_report,
          .needs = {Part::heap, Part::links, Part::threads, Part::integrity},
          .masks_secrets = true};
}

}  // namespace vmcore::cli
