#pragma once

#include <string_view>
#include <vector>

#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::elf {

struct Symbol {
  AddressRange range;
  std::string_view name;  ///< as the linker has it
};

/// An image's symbols: the .symtab of its file or its debug file, or else what it exports in
/// memory.
class SymbolTable {
 public:
  /// `file` is the one with the .symtab, or null. A table that cannot be read is empty.
  SymbolTable(const AddressSpace& memory, const LoadedImage& image, const MappedFile* file);

  /// Only a symbol whose own extent holds `address`: the nearest one would often be wrong.
  std::optional<Symbol> covering(Address address) const;
  std::optional<AddressRange> extent_of(std::string_view name) const;

 private:
  struct Entry {
    AddressRange range;
    std::uint32_t name;
  };

  void add(Bytes entries, std::uint64_t bias);
  std::string_view name_at(std::uint32_t offset) const;

  std::vector<Entry> entries_;  // by address
  std::string_view names_;
};

}  // namespace vmcore::elf
