#pragma once

#include <filesystem>

#include "vmcore/base/address.hpp"
#include "vmcore/memory/descriptor.hpp"

namespace vmcore::elf {

/// A sparse file without a name, in TMPDIR or else /var/tmp, so that nothing is left behind
/// however the program ends. Everything here throws InputError if there is no room.
class ScratchFile {
 public:
  /// `source` is the file whose content this will hold, for messages.
  explicit ScratchFile(std::filesystem::path source);

  /// Pages of zeros become holes.
  void append(Bytes bytes);
  const Descriptor& finish();

  const std::filesystem::path& folder() const { return folder_; }
  std::uint64_t size() const { return size_; }
  std::uint64_t stored_bytes() const { return stored_; }
  bool is_in_memory() const;

 private:
  void store(Bytes bytes, std::uint64_t offset);
  [[noreturn]] void fail(int error) const;

  std::filesystem::path source_;
  std::filesystem::path folder_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  std::uint64_t stored_ = 0;
};

}  // namespace vmcore::elf
