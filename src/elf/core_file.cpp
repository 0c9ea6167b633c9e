#include "vmcore/elf/core_file.hpp"

#include <llvm/Object/ELF.h>

#include "elf/file_kind.hpp"
#include "elf/module_files.hpp"
#include "elf/notes.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::elf {
namespace {

using llvm::ELF::Elf64_Phdr;

/// The part of the file from `offset` for `size` bytes that is really there.
Bytes clamped(Bytes file, std::uint64_t offset, std::uint64_t size) {
  if (offset >= file.size()) return {};
  return file.subspan(offset, std::min<std::uint64_t>(size, file.size() - offset));
}

std::uint64_t program_header_count(const llvm::object::ELF64LEFile& elf, Bytes file) {
  constexpr std::uint16_t kExtendedNumbering = 0xffff;
  const auto& header = elf.getHeader();
  if (header.e_phnum != kExtendedNumbering) return header.e_phnum;
  const Bytes section = clamped(file, header.e_shoff, sizeof(llvm::ELF::Elf64_Shdr));
  if (header.e_shoff != 0 && section.size() == sizeof(llvm::ELF::Elf64_Shdr)) {
    return load<llvm::ELF::Elf64_Shdr>(section.data()).sh_info;
  }
  // The kernel puts that section last, where a cut takes it. Its notes follow the headers.
  const Bytes first = clamped(file, header.e_phoff, sizeof(Elf64_Phdr));
  if (first.size() < sizeof(Elf64_Phdr)) return kExtendedNumbering;
  return (load<Elf64_Phdr>(first.data()).p_offset - header.e_phoff) / sizeof(Elf64_Phdr);
}

// Not ELFFile::program_headers(), which stops at 65,535 without a word.
std::vector<Elf64_Phdr> read_program_headers(const MappedFile& core) {
  const Bytes file = core.bytes();
  const auto elf = llvm::cantFail(llvm::object::ELF64LEFile::create(as_text(file)));
  const std::uint64_t count = program_header_count(elf, file);
  if (count == 0 || count > Limits::kSegments ||
      elf.getHeader().e_phentsize != sizeof(Elf64_Phdr)) {
    throw InputError(
        "damaged_core",
        fmt::format("{} has a damaged ELF header, which lists {} segments of {} bytes; "
                    "copy or dump it again",
                    core.path().string(), count, unsigned{elf.getHeader().e_phentsize}));
  }
  const Bytes table = clamped(file, elf.getHeader().e_phoff, count * sizeof(Elf64_Phdr));
  if (table.size() < count * sizeof(Elf64_Phdr)) {
    throw InputError("truncated_core",
                     fmt::format("{} is cut short inside its list of segments, after {}; copy or "
                                 "dump it again",
                                 core.path().string(), human_bytes(file.size())));
  }
  std::vector<Elf64_Phdr> headers(count);
  std::memcpy(headers.data(), table.data(), table.size());
  return headers;
}

void add_segments(const Elf64_Phdr& header, Bytes file, std::vector<Segment>& segments) {
  const Address start(header.p_vaddr);
  if (start + header.p_memsz < start) return;
  const std::uint64_t dumped = std::min(header.p_filesz, header.p_memsz);
  const Bytes present = clamped(file, header.p_offset, dumped);
  const bool writable = (header.p_flags & llvm::ELF::PF_W) != 0;
  segments.push_back(
      {{start, start + present.size()}, Presence::in_core, present.data(), writable});
  segments.push_back(
      {{start + present.size(), start + dumped}, Presence::cut_off, nullptr, writable});
  segments.push_back(
      {{start + dumped, start + header.p_memsz}, Presence::not_dumped, nullptr, writable});
}

/// Without the note of mapped files, libraries are still known by their headers in memory.
void discover_libraries(Process& process) {
  for (const Segment& segment : process.memory.segments()) {
    const auto image = LoadedImage::at(process.memory, segment.range.begin);
    if (!image) continue;
    Module module;
    Findings unnamed;
    unnamed.attempt("a library's name", [&] { module.path = image->soname(); });
    if (module.path.empty()) module.path = fmt::format("[image at {}]", segment.range.begin);
    for (const ImageSegment& loaded : image->loaded_segments()) {
      module.mappings.push_back({loaded.range, loaded.file_offset});
    }
    module.range = {segment.range.begin, module.mappings.back().range.end};
    process.modules.push_back(std::move(module));
  }
}

}  // namespace

Process read_core(std::shared_ptr<const MappedFile> core, const FileSearch& search,
                  Findings& findings, const Log& log) {
  require_supported_core(*core);
  Process process;
  process.core = std::move(core);
  const Bytes file = process.core->bytes();

  std::vector<Segment> segments;
  std::uint64_t whole_size = file.size();
  for (const Elf64_Phdr& header : read_program_headers(*process.core)) {
    if (header.p_type == llvm::ELF::PT_LOAD) {
      add_segments(header, file, segments);
    } else if (header.p_type == llvm::ELF::PT_NOTE && process.threads.empty()) {
      read_process_notes(clamped(file, header.p_offset, header.p_filesz), process, findings);
    }
    if (header.p_filesz != 0) whole_size = std::max(whole_size, header.p_offset + header.p_filesz);
  }
  process.memory = AddressSpace(std::move(segments));
  process.bytes_cut_off = whole_size - file.size();
  if (process.bytes_cut_off != 0) {
    findings.add(
        {"truncated_core", Severity::inconclusive, Address(), describe_truncation(process)});
  }
  if (process.modules.empty()) discover_libraries(process);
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
