#pragma once

#include <memory>
#include <string>
#include <vector>

#include "vmcore/base/address.hpp"

struct archive;

namespace vmcore::elf {

/// The content of a file that may be compressed, a block at a time.
class Decompressor {
 public:
  explicit Decompressor(Bytes packed);

  /// Empty at the end, and after a failure.
  Bytes next();

  std::uint64_t consumed() const;
  const std::string& failure() const { return failure_; }

 private:
  static constexpr std::size_t kBlock = 1U << 20;

  void note_failure();

  std::unique_ptr<archive, int (*)(archive*)> reader_;
  std::vector<std::uint8_t> block_ = std::vector<std::uint8_t>(kBlock);
  bool has_more_ = false;
  std::string failure_;
};

}  // namespace vmcore::elf
