#pragma once

#include "elf/packed/decompressor.hpp"
#include "vmcore/base/finding.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::jfr {

inline constexpr std::string_view kMagic{"FLR\0", 4};

/// The bytes of a recording from front to back, unpacked if they are compressed. Damaged
/// compression throws InputError.
class Source {
 public:
  Source(const std::filesystem::path& path, Findings& findings);
  Source(Bytes bytes, Findings& findings);

  const std::string& name() const { return name_; }
  std::uint64_t offset() const { return offset_; }

  /// The next `count` bytes, or as many as there are. They last until the next call.
  Bytes peek(std::uint64_t count);
  /// `count` bytes must have been peeked.
  void consume(std::uint64_t count);

 private:
  void start(Bytes bytes);
  void unpack(std::uint64_t count);

  std::string name_;
  Findings& findings_;
  std::optional<MappedFile> file_;
  std::optional<elf::Decompressor> packed_;
  std::vector<std::uint8_t> unpacked_;
  Bytes ahead_;
  std::uint64_t offset_ = 0;
};

}  // namespace vmcore::jfr
