#include "vmcore/elf/core_file.hpp"

#include <linux/auxvec.h>

#include <bit>

#include "elf/file_kind.hpp"
#include "elf/module_files.hpp"
#include "elf/module_list.hpp"
#include "elf/notes.hpp"
#include "elf/segment_table.hpp"
#include "elf/zeroed_stacks.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {
namespace {

/// Without the note, every mapping still starts at a page.
std::uint64_t page_bytes_of(const Process& process) {
  std::uint64_t bits = process.auxiliary_value(AT_PAGESZ).value_or(0);
  if (!std::has_single_bit(bits)) {
    for (const Segment& segment : process.memory.segments()) bits |= segment.range.begin.value();
  }
  return std::max(std::uint64_t{1} << std::countr_zero(bits | kLargestPageBytes),
                  kSmallestPageBytes);
}

}  // namespace

Process read_core(std::shared_ptr<const MappedFile> core, const FileSearch& search,
                  Findings& findings, const Log& log) {
  Process process;
  const Cpu& cpu = require_supported_core(core->path(), core->bytes());
  process.core = std::move(core);
  process.sysroot = search.sysroot;

  SegmentTable table = read_segment_table(*process.core, findings);
  process.memory = AddressSpace(std::move(table.memory));
  process.cpu = std::make_shared<Cpu>(cpu.with_addresses_of(process.memory));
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
  process.page_bytes = page_bytes_of(process);
  disown_zeroed_stacks(process, findings);
  process.modules = list_modules(process, std::move(mappings), notes_whole, findings);
  process.index_modules();
  log("core: {} segments, {} threads, {} mapped files", process.memory.segments().size(),
      process.threads.size(), process.modules.size());

  attach_module_files(process, search, findings, log);
  if (const auto may_wait = process.cpu->may_be_in_system_call) {
    for (OsThread& thread : process.threads) {
      if (!may_wait(process.memory, thread.registers.pc)) thread.futex_wait.reset();
    }
  }
  return process;
}

std::string describe_truncation(const Process& process) {
  return fmt::format("the core is cut short: {} of {} is missing",
                     human_bytes(process.bytes_cut_off),
                     human_bytes(process.core->bytes().size() + process.bytes_cut_off));
}

}  // namespace vmcore::elf
