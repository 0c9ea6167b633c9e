#include "elf/segment_table.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore::elf {
namespace {

using llvm::ELF::Elf64_Ehdr;
using llvm::ELF::Elf64_Phdr;

/// The part of the file from `offset` for `size` bytes that is really there.
Bytes clamped(Bytes file, std::uint64_t offset, std::uint64_t size) {
  if (offset >= file.size()) return {};
  return file.subspan(offset, std::min<std::uint64_t>(size, file.size() - offset));
}

/// The headers end where the first content that they describe begins.
std::uint64_t count_up_to_content(Bytes file, std::uint64_t table) {
  std::uint64_t content = UINT64_MAX;
  std::uint64_t count = 0;
  for (std::uint64_t at = table; count <= Limits::kSegments && at + sizeof(Elf64_Phdr) <= content;
       at += sizeof(Elf64_Phdr)) {
    ++count;
    const Bytes entry = clamped(file, at, sizeof(Elf64_Phdr));
    if (entry.size() < sizeof(Elf64_Phdr)) break;
    const auto header = load<Elf64_Phdr>(entry.data());
    if (header.p_filesz != 0) content = std::min(content, header.p_offset);
  }
  return count;
}

std::uint64_t program_header_count(const Elf64_Ehdr& header, Bytes file) {
  constexpr std::uint16_t kExtendedNumbering = 0xffff;
  if (header.e_phnum != kExtendedNumbering) return header.e_phnum;
  const Bytes section = clamped(file, header.e_shoff, sizeof(llvm::ELF::Elf64_Shdr));
  if (header.e_shoff != 0 && section.size() == sizeof(llvm::ELF::Elf64_Shdr)) {
    return load<llvm::ELF::Elf64_Shdr>(section.data()).sh_info;
  }
  // That section comes last in the file, where a cut takes it.
  return count_up_to_content(file, header.e_phoff);
}

// Not LLVM's ELFFile::program_headers(), which stops at 65,535 without a word.
std::vector<Elf64_Phdr> read_program_headers(const MappedFile& core) {
  const Bytes file = core.bytes();
  const auto header = load<Elf64_Ehdr>(file.data());
  const std::uint64_t count = program_header_count(header, file);
  if (count == 0 || count > Limits::kSegments || header.e_phentsize != sizeof(Elf64_Phdr)) {
    throw InputError(FindingKind::damaged_core,
                     fmt::format("{} has a damaged ELF header, which lists {} segments of {} "
                                 "bytes; copy or dump it again",
                                 core.path().string(), count, header.e_phentsize));
  }
  const Bytes table = clamped(file, header.e_phoff, count * sizeof(Elf64_Phdr));
  if (table.size() < count * sizeof(Elf64_Phdr)) {
    throw InputError(FindingKind::truncated_core,
                     fmt::format("{} is cut short inside its list of segments, after {}; copy or "
                                 "dump it again",
                                 core.path().string(), human_bytes(file.size())));
  }
  std::vector<Elf64_Phdr> headers(count);
  std::memcpy(headers.data(), table.data(), table.size());
  return headers;
}

/// Empties the headers whose content is impossible or belongs to another, and counts them.
/// Shared bytes would be wrong for one of the two, and would let a small file pose as a huge one.
std::uint64_t disown_false_content(std::vector<Elf64_Phdr>& headers) {
  constexpr std::uint64_t kLargestFile = 1ULL << 56;
  std::ranges::stable_sort(headers, {}, &Elf64_Phdr::p_offset);
  std::uint64_t disowned = 0;
  std::uint64_t taken = 0;
  for (Elf64_Phdr& header : headers) {
    if (header.p_filesz == 0) continue;
    if (header.p_offset < taken || std::max(header.p_offset, header.p_filesz) > kLargestFile ||
        (header.p_type == llvm::ELF::PT_LOAD && header.p_filesz > header.p_memsz)) {
      header.p_filesz = 0;
      ++disowned;
    } else {
      taken = header.p_offset + header.p_filesz;
    }
  }
  return disowned;
}

/// Counts the segments that wrap around, or claim addresses that another one has.
std::uint64_t count_false_addresses(std::vector<Elf64_Phdr>& headers) {
  std::ranges::stable_sort(headers, {}, &Elf64_Phdr::p_vaddr);
  std::uint64_t count = 0;
  std::uint64_t taken = 0;
  for (const Elf64_Phdr& header : headers) {
    if (header.p_type != llvm::ELF::PT_LOAD || header.p_memsz == 0) continue;
    const std::uint64_t end = header.p_vaddr + header.p_memsz;
    if (header.p_vaddr < taken || end < header.p_vaddr) ++count;
    taken = std::max(taken, end);
  }
  return count;
}

void add_memory(const Elf64_Phdr& header, Bytes present, std::vector<Segment>& memory) {
  const Address start(header.p_vaddr);
  if (start + header.p_memsz < start) return;
  const auto add = [&](std::uint64_t from, std::uint64_t to, Presence presence) {
    if (from == to) return;
    memory.push_back({{start + from, start + to},
                      presence,
                      presence == Presence::in_core ? present.data() : nullptr,
                      (header.p_flags & llvm::ELF::PF_W) != 0,
                      (header.p_flags & llvm::ELF::PF_X) != 0,
                      (header.p_flags & llvm::ELF::PF_R) != 0});
  };
  add(0, present.size(), Presence::in_core);
  add(present.size(), header.p_filesz, Presence::cut_off);
  add(header.p_filesz, header.p_memsz, Presence::not_dumped);
}

}  // namespace

SegmentTable read_segment_table(const MappedFile& core, Findings& findings) {
  std::vector<Elf64_Phdr> headers = read_program_headers(core);
  std::erase_if(headers, [](const Elf64_Phdr& header) {
    return header.p_type != llvm::ELF::PT_LOAD && header.p_type != llvm::ELF::PT_NOTE;
  });
  std::uint64_t damaged = disown_false_content(headers);
  damaged += count_false_addresses(headers);
  if (damaged != 0) {
    findings.add({FindingKind::damaged_core, Severity::inconclusive, Address(),
                  fmt::format("the core's list of segments is damaged in {}, so memory may be "
                              "missing or misplaced; copy or dump it again",
                              counted(damaged, "place"))});
  }

  SegmentTable table;
  const Bytes file = core.bytes();
  std::uint64_t whole_size = file.size();
  for (const Elf64_Phdr& header : headers) {
    const Bytes present = clamped(file, header.p_offset, header.p_filesz);
    if (header.p_type == llvm::ELF::PT_LOAD) {
      add_memory(header, present, table.memory);
    } else {
      table.notes.push_back(present);
      table.notes_whole = table.notes_whole && present.size() == header.p_filesz;
    }
    if (header.p_filesz != 0) whole_size = std::max(whole_size, header.p_offset + header.p_filesz);
  }
  table.bytes_cut_off = whole_size - file.size();
  return table;
}

}  // namespace vmcore::elf
