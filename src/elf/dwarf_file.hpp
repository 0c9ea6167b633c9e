#pragma once

#include <mutex>

#include "vmcore/elf/native_code.hpp"

struct Dwarf;
struct Dwarf_CFI_s;

namespace vmcore::elf {

/// The DWARF sections of a library or of its debug file. Safe to share between threads.
class DwarfFile {
 public:
  /// It is empty if `file` is null or has none.
  explicit DwarfFile(const MappedFile* file);
  ~DwarfFile();

  /// Its .debug_frame; null if there is none.
  Dwarf_CFI_s* call_frames() const;
  /// For an address as the file counts them: the inlined functions, then the one that holds them.
  std::vector<SourceFrame> source_at(std::uint64_t address) const;

 private:
  Dwarf* dwarf_ = nullptr;
  mutable std::mutex mutex_;
};

}  // namespace vmcore::elf
