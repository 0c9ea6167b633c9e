#include "triage/examine.hpp"

#include "triage/record_format.hpp"
#include "vmcore/analysis/signature.hpp"
#include "vmcore/analysis/verify.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/dump/native_summary.hpp"

namespace vmcore::triage {
namespace {

constexpr std::size_t kRecordedCharacters = 2000;

/// The path stands beside the message, and may be spelled differently in a later run.
TriageError error_about(const std::filesystem::path& core, FindingKind kind,
                        std::string_view message) {
  const std::string subject = core.string() + ' ';
  if (message.starts_with(subject)) message.remove_prefix(subject.size());
  return TriageError::of(kind, shorten(from_utf8(message), kRecordedCharacters));
}

TriageError memory_limit_error() {
  return TriageError::of(FindingKind::out_of_memory,
                         "it needs more memory than the limit; raise --memory");
}

void send_record(const CoreRecord& record, const Descriptor& output) {
  if (!output.write_all(format_record(record))) _exit(EXIT_FAILURE);
}

/// Returns whether the core has a VM that can be verified.
bool find_signature(const Dump& dump, const ExamineOptions& options, CoreRecord& record) {
  Findings findings;
  const auto native = native_summary(dump, NativeFramesFor::crashed_thread, findings);
  Summary summary = native ? Summary{.process = &dump.process(), .scene = native->scene}
                           : summarize_to_sign(dump.runtime(), options.threads, findings);
  if (const auto verdict =
          native ? std::nullopt : blame_heap(summary.scene, dump.runtime(), options.threads))
    record.verdict = name_of(*verdict);
  // Before a message is cut, so that the length of a secret does not change the signature.
  report::Masker masker(options.secrets, &dump.process());
  masker.mask(summary);
  const CrashSignature found = crash_signature(summary.scene, diagnose(summary));
  record.vm_version =
      shorten(native ? native->vm.version : dump.runtime().vm().version, kRecordedCharacters);
  record.title = shorten(found.title, kRecordedCharacters);
  record.signature = shorten(found.signature, kRecordedCharacters);
  findings.add_all(dump.findings());
  if (!findings.complete()) {
    Finding worst = findings.list().front();
    masker.mask(worst);
    record.error = error_about(dump.process().core->path(), worst.kind, worst.message);
  }
  return !native;
}

void note_early_end(CoreRecord& record, TriageError error) {
  record.error = std::move(error);
  if (record.signature.empty()) return;
  record.verdict = "inconclusive";
  record.error->message = "not verified: " + record.error->message;
}

}  // namespace

void examine_core(const std::filesystem::path& core, CoreRecord record,
                  const ExamineOptions& options, const Descriptor& output) {
  try {
    OpenOptions open = options.open;
    open.uses_cache = false;
    const Dump dump(core, open);
    if (find_signature(dump, options, record) && !options.quick && record.verdict.empty()) {
      send_record(record, output);
      Findings findings;
      record.verdict = name_of(verify(dump.runtime(), {.jobs = options.threads}, findings).verdict);
    }
  } catch (const Error& error) {
    note_early_end(record, error_about(core, error.kind(), error.what()));
  } catch (const std::bad_alloc&) {
    note_early_end(record, memory_limit_error());
  } catch (const std::system_error&) {
    note_early_end(record, memory_limit_error());  // a new thread's stack did not fit
  } catch (const std::exception& error) {
    note_early_end(
        record, TriageError::of(FindingKind::internal_error,
                                fmt::format("internal error, please report it: {}", error.what())));
  }
  send_record(record, output);
}

CoreRecord record_of_child(const CoreRecord& blank, const ChildOutcome& outcome,
                           const ChildLimits& limits) {
  const std::vector<CoreRecord> sent = parse_records(outcome.output, "a child's output").records;
  CoreRecord record = sent.empty() ? blank : sent.back();
  // What came after the verdict does not matter.
  if (!record.verdict.empty() || (!sent.empty() && record.signature.empty())) return record;
  if (outcome.out_of_memory) {
    note_early_end(record, memory_limit_error());
  } else if (outcome.timed_out) {
    note_early_end(
        record, TriageError::of(FindingKind::timeout,
                                fmt::format("it took over {} s; raise --timeout",
                                            std::chrono::duration<double>(limits.time).count())));
  } else if (outcome.death == "SIGBUS") {
    note_early_end(
        record,
        TriageError::of(FindingKind::unreadable_file,
                        "it was cut or became unreadable while in use; copy it and try again"));
  } else if (!outcome.death.empty() || sent.empty()) {
    note_early_end(
        record, TriageError::of(FindingKind::died,
                                fmt::format("its process ended with {}; try the core alone, or "
                                            "with a higher --memory",
                                            outcome.death.empty() ? "no answer" : outcome.death)));
  }
  return record;
}

}  // namespace vmcore::triage
