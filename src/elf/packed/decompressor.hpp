#pragma once

#include <memory>
#include <string>
#include <vector>

#include "elf/packed/layer.hpp"

namespace vmcore::elf {

/// The content of a file that may be compressed, zipped or an Apport report, a block at a time.
/// Most formats' checks come at their end, so the content is proven only once all of it is read.
class Decompressor {
 public:
  /// `name` is for messages.
  Decompressor(Bytes packed, std::string name);

  /// Empty at the end. Throws InputError of the kind `damaged_compression` if the data is invalid
  /// or fails a check: any of the earlier blocks may then be wrong.
  Bytes next();

  std::uint64_t consumed() const { return size_ - layers_.front()->peek().size(); }
  /// Such as "is cut short", if the data has ended before its check; else empty.
  std::string_view early_end() const;

 private:
  void open_layers();
  void read_outer_layers_to_their_checks();

  std::string name_;
  std::uint64_t size_;
  std::vector<std::unique_ptr<Layer>> layers_;  // the file first, and its content last
  bool is_open_ = false;
};

}  // namespace vmcore::elf
