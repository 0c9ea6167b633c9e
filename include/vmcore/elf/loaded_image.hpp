#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

struct ImageSegment {
  std::uint32_t type = 0;
  AddressRange range;  ///< where it is in the process
  std::uint64_t file_offset = 0;
  std::uint64_t file_size = 0;
  bool writable = false;
};

/// A library or executable as the loader left it in memory. Needs no file and no section table.
class LoadedImage {
 public:
  /// Empty unless `base` holds a readable ELF header with its program headers.
  static std::optional<LoadedImage> at(const AddressSpace& memory, Address base,
                                       std::span<const FileMapping> mappings = {});
  /// Also finds program headers that a tool such as patchelf has moved to a later segment.
  static std::optional<LoadedImage> of(const AddressSpace& memory, const Module& module) {
    return at(memory, module.range.begin, module.mappings);
  }

  Address base() const { return base_; }
  /// What to add to an address in the file to get the address in the process.
  std::uint64_t bias() const { return bias_; }
  const std::vector<ImageSegment>& segments() const { return segments_; }
  std::vector<ImageSegment> loaded_segments() const;
  /// Whether a later segment starts in the file's first page, and so shows the header at `page`.
  bool maps_header_again_at(Address page) const;

  /// Hexadecimal; empty if there is none, or it was not dumped.
  std::string build_id() const;

  // These throw CorruptData if the dynamic tables cannot be read.
  std::string soname() const;
  std::optional<Address> find_export(std::string_view name) const;
  /// The table that a DT_ entry names; null if there is none.
  Address dynamic_address(std::int64_t tag) const;
  /// Whether the loader has written addresses into the dynamic section, as glibc's does. Nothing
  /// if there is no such section.
  std::optional<bool> is_dynamic_section_relocated() const;
  /// The name of the function or variable that the loader puts in a GOT slot; empty for any other.
  std::string import_at(Address slot) const;
  /// The loader's r_debug, which only an executable points to; otherwise null.
  Address loader_debug() const;

 private:
  LoadedImage(const AddressSpace& memory, Address base) : memory_(&memory), base_(base) {}

  std::optional<std::uint64_t> dynamic_value(std::int64_t tag) const;
  std::vector<std::uint32_t> symbols_hashed_like(std::string_view name) const;

  const AddressSpace* memory_;
  Address base_;
  std::uint64_t bias_ = 0;
  std::vector<ImageSegment> segments_;
};

}  // namespace vmcore::elf
