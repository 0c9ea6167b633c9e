#include "vmcore/elf/core_file.hpp"

#include "elf/file_kind.hpp"
#include "elf/module_files.hpp"
#include "elf/module_list.hpp"
#include "elf/notes.hpp"
#include "elf/segment_table.hpp"
#include "elf/zeroed_stacks.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {

Process read_core(std::shared_ptr<const MappedFile> core, const FileSearch& search,
                  Findings& findings, const Log& log) {
  Process process;
  process.cpu = &require_supported_core(core->path(), core->bytes());
  process.core = std::move(core);
  process.sysroot = search.sysroot;

  SegmentTable table = read_segment_table(*process.core, findings);
  process.memory = AddressSpace(std::move(table.memory));
  process.bytes_cut_off = table.bytes_cut_off;
  if (process.bytes_cut_off != 0) {
    findings.add({FindingKind::truncated_core, Severity::inconclusive, Address(),
                  describe_truncation(process)});
  }

  std::vector<NamedMapping> mappings;
  bool notes_whole = table.notes_whole;
  for (const Bytes notes : table.notes) {
    if (!read_process_notes(notes, process, mappings)) notes_whole = false;
  }
  if (!notes_whole || process.threads.empty()) {
    findings.add({FindingKind::damaged_notes, Severity::inconclusive, Address(),
                  "the core's notes are cut or damaged, so the signal, threads' registers or "
                  "mapped files may be missing"});
  }
  disown_zeroed_stacks(process, findings);
  process.modules = list_modules(process, std::move(mappings), notes_whole, findings);
  process.index_modules();
  log("core: {} segments, {} threads, {} mapped files", process.memory.segments().size(),
      process.threads.size(), process.modules.size());

  attach_module_files(process, search, findings, log);
  return process;
}

std::string describe_truncation(const Process& process) {
  return fmt::format("the core is cut short: {} of {} is missing",
                     human_bytes(process.bytes_cut_off),
                     human_bytes(process.core->bytes().size() + process.bytes_cut_off));
}

}  // namespace vmcore::elf
