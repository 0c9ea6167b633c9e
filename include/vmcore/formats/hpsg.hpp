#pragma once

#include <optional>
#include <string>

#include "vmcore/analysis/segments.hpp"
#include "vmcore/formats/output_file.hpp"

namespace vmcore {

/// Writes a heap as the DDM chunks HPST, HPSG and HPEN that Android's ddmlib reads. Their
/// addresses have 32 bits, so they count from the first element, and each 4 GiB is another heap.
class HpsgWriter {
 public:
  explicit HpsgWriter(const std::filesystem::path& path) : file_(path) {}

  /// Elements must come in address order.
  void add(std::span<const HeapElement> elements);
  /// Only now does the file appear.
  void commit();

 private:
  void add_piece(std::uint64_t offset, std::uint64_t bytes, std::uint8_t state);
  void end_segment();
  void switch_heap(std::uint32_t id);
  void add_chunk(std::string_view type, std::initializer_list<Bytes> body);

  OutputFile file_;
  std::string pending_;
  std::optional<Address> base_;
  std::uint32_t heap_id_ = 0;  // zero outside a heap
  std::uint64_t start_ = 0;    // of the open segment, from the base
  std::uint64_t end_ = 0;
  std::vector<std::uint8_t> runs_;
};

}  // namespace vmcore
