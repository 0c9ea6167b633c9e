#include "base/flat_array.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/memory_room.hpp"
#include "base/scratch_space.hpp"
#include "vmcore/base/error.hpp"
#include "vmcore/base/parallel.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

constexpr std::size_t kHugePage = 2U << 20;
constexpr std::uint64_t kSpareBytes = 48U << 20;

/// Most of what is left must stay free: for small blocks, and for the pages of the core and of the
/// arrays that are files.
bool fits_in_memory(std::size_t bytes) {
  return 3 * bytes + kSpareBytes <= memory_room().bytes;
}

/// Its blocks are reserved at once, since a write to a mapped file on a full disk would be fatal.
void* map_scratch_file(std::size_t bytes) {
  const int file = open_scratch_file();
  int error = file < 0 ? errno : 0;
  // `ulimit` does not count a tmpfs, but the kernel would end a process that fills memory with it.
  if (const MemoryRoom room = memory_room();
      error == 0 && lies_in_memory(file) && room.counts_tmpfs && bytes + kSpareBytes > room.bytes)
    error = ENOMEM;
  if (error == 0)
    error = disk_room(file) < bytes ? ENOSPC : posix_fallocate(file, 0, static_cast<off_t>(bytes));
  void* start =
      error == 0 ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : nullptr;
  close(file);
  if (error == 0) return start;
  throw InputError(
      FindingKind::out_of_memory,
      fmt::format("{} leaves too little memory for the object graph, and {} cannot "
                  "take {} more of it: {}; set TMPDIR to a folder on a disk with more room",
                  memory_room().cap, scratch_folder().string(), human_bytes(bytes),
                  std::generic_category().message(error)));
}

}  // namespace

ZeroedMemory::ZeroedMemory(std::size_t bytes) {
  if (bytes < kHugePage / 2) {
    start_.reset(std::calloc(std::max<std::size_t>(bytes, 1), 1));
    if (!start_) throw std::bad_alloc();
    return;
  }
  const bool is_file = !fits_in_memory(bytes);
  void* start = is_file ? map_scratch_file(bytes)
                        : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  start_ = {start, Release{bytes}};
  if (!is_file && bytes >= 2 * kHugePage) madvise(start, bytes, MADV_HUGEPAGE);
}

void ZeroedMemory::Release::operator()(void* start) const {
  mapped_bytes != 0 ? void(munmap(start, mapped_bytes)) : std::free(start);
}

void ZeroedMemory::fault_in(unsigned jobs) const {
  constexpr std::size_t kPiece = 4 * kHugePage;
  parallel_for(start_.get_deleter().mapped_bytes / kPiece, jobs,
               [&](std::size_t piece, unsigned /*worker*/) {
                 madvise(static_cast<std::byte*>(data()) + piece * kPiece, kPiece,
                         MADV_POPULATE_WRITE);
               });
}

}  // namespace vmcore
