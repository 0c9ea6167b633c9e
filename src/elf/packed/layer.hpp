#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "vmcore/base/address.hpp"

namespace vmcore::elf {

/// Packed data breaks its format's rules or fails its check. The text says which.
class DamagedPacking : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// A layer has unpacked to more than CoreLimits::kUnpackedBytes.
class OversizedPacking : public std::exception {};

/// The bytes of a file, or what one format has packed in the layer below, from front to back.
class Layer {
 public:
  static constexpr std::size_t kBlock = 1U << 20;

  virtual ~Layer() = default;
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;

  /// The unread bytes that are at hand: at least `count`, which is at most kBlock, unless the layer
  /// ends sooner. They last until the next peek. Throws the two errors above.
  Bytes peek(std::size_t count = 1);
  void consume(std::size_t count) { ahead_ = ahead_.subspan(count); }

  /// Why it ended before its format's end, so that its last bytes were not checked; else empty.
  std::string_view early_end() const { return early_end_; }

 protected:
  using Room = std::span<std::uint8_t>;

  Layer() : block_(kBlock) {}
  explicit Layer(Bytes whole) : ahead_(whole), has_ended_(true) {}

  /// Does a step of the work, and takes what it has filled off the front of `room`.
  virtual void fill(Room& room) = 0;
  void end() { has_ended_ = true; }
  void end_early(std::string_view why = "is cut short") {
    has_ended_ = true;
    early_end_ = why;
  }

 private:
  std::vector<std::uint8_t> block_;
  Bytes ahead_;
  std::uint64_t produced_ = 0;
  bool has_ended_ = false;
  std::string_view early_end_;
};

class FileLayer final : public Layer {
 public:
  explicit FileLayer(Bytes whole) : Layer(whole) {}

 private:
  void fill(Room& /*room*/) override { end(); }
};

// Each gives null unless `packed` starts like its format. `packed` must outlive the result.

/// gzip, zstd, xz or lz4, of any number of members.
std::unique_ptr<Layer> open_compressed(Layer& packed);
/// The core in an Apport report. It is empty if the report has none.
std::unique_ptr<Layer> open_apport_core(Layer& packed);
/// The only file of a zip archive, or the content of lz4's legacy format. `file` is a whole file.
std::unique_ptr<Layer> open_with_libarchive(Layer& file);

}  // namespace vmcore::elf
