#include "base/flat_array.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "vmcore/base/parallel.hpp"

namespace vmcore {
namespace {

constexpr std::size_t kHugePage = 2U << 20;

/// The whole huge pages inside this memory, if it is large enough to bother.
std::span<std::byte> huge_pages_in(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, 2 * kHugePage, memory, bytes) == nullptr) return {};
  return {static_cast<std::byte*>(memory), bytes / kHugePage * kHugePage};
}

}  // namespace

void* allocate_zeroed(std::size_t count, std::size_t element_bytes) {
  void* const memory = std::calloc(std::max<std::size_t>(count, 1), element_bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (const auto pages = huge_pages_in(memory, count * element_bytes); !pages.empty())
    madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
  return memory;
}

void fault_in(void* memory, std::size_t bytes, unsigned jobs) {
  const auto pages = huge_pages_in(memory, bytes);
  parallel_for(pages.size() / kHugePage, jobs, [&](std::size_t page, unsigned /*worker*/) {
    madvise(&pages[page * kHugePage], kHugePage, MADV_POPULATE_WRITE);
  });
}

}  // namespace vmcore
