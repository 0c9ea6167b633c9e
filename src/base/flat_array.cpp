#include "base/flat_array.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace vmcore {

void* allocate_zeroed(std::size_t count, std::size_t element_bytes) {
  constexpr std::size_t kHugePage = 2U << 20;
  void* const memory = std::calloc(std::max<std::size_t>(count, 1), element_bytes);
  if (memory == nullptr) throw std::bad_alloc();
  void* aligned = memory;
  std::size_t bytes = count * element_bytes;
  if (std::align(kHugePage, 2 * kHugePage, aligned, bytes) != nullptr)
    madvise(aligned, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return memory;
}

}  // namespace vmcore
