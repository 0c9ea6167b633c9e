#pragma once

#include "cli/invocation.hpp"
#include "vmcore/report/process_facts.hpp"

namespace vmcore::cli {

/// Whether the core has lost the VM's tables. If so, the answer gets a warning.
inline bool note_lost_vm(Invocation& call) {
  const std::optional<InputError> loss = call.dump().why_vm_is_lost();
  if (!loss) return false;
  if (call.dump().has_lost_vm()) {
    call.findings().add({FindingKind::vm_tables_lost, Severity::inconclusive, Address(),
                         "the VM's tables are lost, so nothing about Java can be read; copy or "
                         "dump the core again, and check `ulimit -c`"});
  } else {
    call.findings().add({loss->kind(), Severity::inconclusive, Address(), loss->what()});
  }
  return true;
}

/// If the core has lost the VM's tables, answers with what its notes hold and returns true.
inline bool answer_without_vm(Invocation& call,
                              void (*write_json)(report::JsonWriter&, const Process&),
                              std::uint64_t top_threads = kAll) {
  if (!note_lost_vm(call)) return false;
  report::Masker masker = call.masker();
  const Process& process = masker.process();
  call.answer_with(
      [&](report::TextWriter& text) { write_process_facts(text, process, top_threads); },
      [&](report::JsonWriter& json) { write_json(json, process); });
  return true;
}

}  // namespace vmcore::cli
