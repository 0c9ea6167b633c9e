#include "vmcore/elf/loaded_image.hpp"

#include <llvm/Object/ELF.h>
#include <llvm/Support/DJB.h>

#include "elf/notes.hpp"
#include "vmcore/base/core_limits.hpp"
#include "vmcore/base/error.hpp"

namespace vmcore::elf {

using namespace llvm::ELF;

namespace {

/// Reads no further than the first difference, however long the name in memory is.
bool is_name_at(const AddressSpace& memory, Address address, std::string_view name) {
  for (const char letter : name) {
    if (memory.read<char>(address) != letter) return false;
    address += 1;
  }
  return memory.read<char>(address) == '\0';
}

}  // namespace

std::optional<LoadedImage> LoadedImage::at(const AddressSpace& memory, Address base,
                                           std::span<const FileMapping> mappings) {
  const auto header = memory.try_read<Elf64_Ehdr>(base);
  if (!header || !header->checkMagic() || header->getFileClass() != ELFCLASS64 ||
      header->e_phnum > CoreLimits::kProgramHeaders ||
      (header->e_type != ET_DYN && header->e_type != ET_EXEC)) {
    return std::nullopt;
  }
  Address table = base + header->e_phoff;
  // The last such mapping, since the loader first reserves a library's whole span from offset 0.
  for (const FileMapping& mapping : mappings) {
    const std::uint64_t into = header->e_phoff - mapping.file_offset;
    if (mapping.file_offset != 0 && into < mapping.range.size()) table = mapping.range.begin + into;
  }
  LoadedImage image(memory, base);
  std::vector<Elf64_Phdr> entries;
  for (unsigned i = 0; i < header->e_phnum; ++i) {
    const auto entry = memory.try_read<Elf64_Phdr>(table + i * sizeof(Elf64_Phdr));
    if (!entry) return std::nullopt;
    entries.push_back(*entry);
  }
  const auto first = std::ranges::find(entries, PT_LOAD, &Elf64_Phdr::p_type);
  if (first == entries.end()) return std::nullopt;
  image.bias_ = base.value() - (first->p_vaddr - first->p_offset);
  for (const Elf64_Phdr& entry : entries) {
    const Address start(entry.p_vaddr + image.bias_);
    image.segments_.push_back({entry.p_type,
                               {start, start + entry.p_memsz},
                               entry.p_offset,
                               entry.p_filesz,
                               (entry.p_flags & PF_W) != 0});
  }
  return image;
}

std::vector<ImageSegment> LoadedImage::loaded_segments() const {
  std::vector<ImageSegment> loaded = segments_;
  std::erase_if(loaded, [](const ImageSegment& segment) { return segment.type != PT_LOAD; });
  return loaded;
}

bool LoadedImage::maps_header_again_at(Address page) const {
  return std::ranges::any_of(segments_, [&](const ImageSegment& segment) {
    return segment.type == PT_LOAD && segment.file_offset < kSmallestPageBytes &&
           segment.range.begin - segment.file_offset == page;
  });
}

std::string LoadedImage::build_id() const {
  constexpr std::size_t kLongestNotes = 4096;
  for (const ImageSegment& segment : segments_) {
    const Bytes bytes = memory_->view(segment.range.begin);
    const std::uint64_t size = segment.range.size();
    if (segment.type != PT_NOTE || size > std::min(bytes.size(), kLongestNotes)) continue;
    for (const Note& note : split_notes(bytes.first(size)).notes) {
      if (note.owner == "GNU" && note.type == NT_GNU_BUILD_ID) {
        return fmt::format("{:02x}", fmt::join(note.content, ""));
      }
    }
  }
  return {};
}

std::optional<std::uint64_t> LoadedImage::dynamic_value(std::int64_t tag) const {
  const auto dynamic = std::ranges::find(segments_, PT_DYNAMIC, &ImageSegment::type);
  if (dynamic == segments_.end()) return std::nullopt;
  for (std::uint64_t i = 0; i < CoreLimits::kDynamicEntries; ++i) {
    const auto entry = memory_->read<Elf64_Dyn>(dynamic->range.begin + i * sizeof(Elf64_Dyn));
    if (entry.d_tag == tag) return entry.d_un.d_val;
    if (entry.d_tag == DT_NULL) break;
  }
  return std::nullopt;
}

Address LoadedImage::dynamic_address(std::int64_t tag) const {
  const std::uint64_t value = dynamic_value(tag).value_or(0);
  // glibc relocates these entries in place; musl leaves them as they are in the file.
  return Address(value == 0 || value >= base_.value() ? value : value + bias_);
}

std::optional<bool> LoadedImage::is_dynamic_section_relocated() const {
  const std::optional<std::uint64_t> names = dynamic_value(DT_STRTAB);
  return names ? std::optional(*names >= base_.value()) : std::nullopt;
}

std::string LoadedImage::import_at(Address slot) const {
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const Bytes bytes = memory_->view(dynamic_address(table));
    const std::uint64_t end =
        std::min<std::uint64_t>(bytes.size(), dynamic_value(size).value_or(0));
    for (std::uint64_t at = 0; at + sizeof(Elf64_Rela) <= end; at += sizeof(Elf64_Rela)) {
      const auto relocation = load<Elf64_Rela>(&bytes[at]);
      if (Address(relocation.r_offset + bias_) != slot) continue;
      const auto symbol = memory_->read<Elf64_Sym>(dynamic_address(DT_SYMTAB) +
                                                   relocation.getSymbol() * sizeof(Elf64_Sym));
      return memory_->c_string(dynamic_address(DT_STRTAB) + symbol.st_name, Limits::kNameBytes);
    }
  }
  return {};
}

std::string LoadedImage::soname() const {
  const std::optional<std::uint64_t> offset = dynamic_value(DT_SONAME);
  return offset ? memory_->c_string(dynamic_address(DT_STRTAB) + *offset, Limits::kNameBytes) : "";
}

Address LoadedImage::loader_debug() const {
  return Address(dynamic_value(DT_DEBUG).value_or(0));
}

std::vector<std::uint32_t> LoadedImage::symbols_hashed_like(std::string_view name) const {
  const auto word = [&](Address table, std::uint64_t index) {
    return memory_->read<std::uint32_t>(table + 4 * index);
  };
  std::vector<std::uint32_t> found;
  if (const Address gnu = dynamic_address(DT_GNU_HASH); gnu && word(gnu, 0) != 0) {
    const Address buckets = gnu + 16 + kWord * word(gnu, 2);
    const Address chains = buckets + 4ULL * word(gnu, 0);
    std::uint32_t index = word(buckets, llvm::djbHash(name) % word(gnu, 0));
    for (; index != 0 && found.size() < CoreLimits::kHashChain; ++index) {
      found.push_back(index);
      if ((word(chains, index - word(gnu, 1)) & 1) != 0) break;
    }
  } else if (const Address sysv = dynamic_address(DT_HASH); sysv && word(sysv, 0) != 0) {
    std::uint32_t index = word(sysv, 2 + llvm::object::hashSysV(name) % word(sysv, 0));
    for (; index != 0 && found.size() < CoreLimits::kHashChain;
         index = word(sysv, 2ULL + word(sysv, 0) + index)) {
      found.push_back(index);
    }
  }
  return found;
}

std::optional<Address> LoadedImage::find_export(std::string_view name) const {
  const Address symbols = dynamic_address(DT_SYMTAB);
  const Address names = dynamic_address(DT_STRTAB);
  for (const std::uint32_t index : symbols_hashed_like(name)) {
    const auto symbol = memory_->read<Elf64_Sym>(symbols + index * sizeof(Elf64_Sym));
    if (symbol.st_shndx != SHN_UNDEF && is_name_at(*memory_, names + symbol.st_name, name)) {
      return Address(symbol.st_value + bias_);
    }
  }
  return std::nullopt;
}

}  // namespace vmcore::elf
