#pragma once

#include "openj9/heap/size_table.hpp"

namespace vmcore::openj9 {

struct ScanWindow {
  Address start;              ///< of an object
  const std::uint8_t* bytes;  ///< with a header's length to spare after `size`
  std::uint64_t size;         ///< objects start within this
  std::uint64_t room;         ///< and end within this
};

struct UsualScan {
  std::size_t objects = 0;
  std::uint64_t bytes = 0;
};

/// Lists objects up to the first block that SizeTable does not read. `found` has room for one in
/// each word.
UsualScan scan_usual_objects(const SizeTable& sizes, const ScanWindow& window, HeapObject* found);

}  // namespace vmcore::openj9
