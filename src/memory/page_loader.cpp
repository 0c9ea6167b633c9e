#include "memory/page_loader.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace vmcore {
namespace {

constexpr std::size_t kBlockBytes = 2U << 20;
constexpr std::size_t kLoaderThreads = 4;

std::uintptr_t start_of(Bytes mapped) {
  return reinterpret_cast<std::uintptr_t>(mapped.data());
}

void* first_page(Bytes mapped) {
  return const_cast<std::uint8_t*>(mapped.data()) - start_of(mapped) % getpagesize();
}

void advise_pages(Bytes mapped, int advice) {
  madvise(first_page(mapped), start_of(mapped) % getpagesize() + mapped.size(), advice);
}

bool starts_on_disk(Bytes mapped) {
  unsigned char state = 0;
  return mincore(first_page(mapped), 1, &state) == 0 && (state & 1) == 0;
}

void load_block(Bytes block) {
  // A page fault that cannot raise a signal.
  advise_pages(block.first(1), MADV_POPULATE_READ);
  // A kernel before 5.18 has read only the pages nearby.
  for (std::size_t at = 0; at < block.size(); at += PageLoader::kStep) {
    const Bytes step = block.subspan(at, std::min(PageLoader::kStep, block.size() - at));
    if (starts_on_disk(step.last(1))) advise_pages(step, MADV_WILLNEED);
  }
}

}  // namespace

PageLoader::~PageLoader() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

void PageLoader::load_soon(Bytes mapped) {
  // Asking for what is cached would cost a tenth of a histogram's time.
  if (mapped.empty() || !starts_on_disk(mapped)) return;
  const std::scoped_lock lock(mutex_);
  const std::uintptr_t start = start_of(mapped);
  const std::uintptr_t block_end = (start / kBlockBytes + 1) * kBlockBytes;
  std::uintptr_t& asked_from = asked_from_.try_emplace(block_end, block_end).first->second;
  if (start >= asked_from) return;
  expect_reader(mapped);
  waiting_.push_back(mapped.first(std::min(mapped.size(), asked_from - start)));
  // A shorter one is the end of a stretch, and the next may begin in the same block.
  if (mapped.size() >= asked_from - start) asked_from = start;
  if (threads_.size() < kLoaderThreads) add_thread();
  changed_.notify_one();
}

void PageLoader::expect_reader(Bytes mapped) {
  // Advice splits the mapping, and a process may have only so many.
  constexpr std::size_t kLeastAdvised = 32U << 20;
  if (mapped.size() < kLeastAdvised || start_of(mapped) - start_of(advised_) < advised_.size())
    return;
  advise_pages(mapped, MADV_HUGEPAGE);
  advised_ = mapped;
}

/// Without it, the reader's own faults load the pages.
void PageLoader::add_thread() {
  // A limit on memory counts whole stacks, and a std::thread has 8 MiB.
  constexpr std::size_t kStackBytes = 128U << 10;
  const auto run = [](void* loader) -> void* {
    static_cast<PageLoader*>(loader)->serve();
    return nullptr;
  };
  threads_.reserve(kLoaderThreads);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  if (pthread_t thread{}; pthread_create(&thread, &attributes, run, this) == 0)
    threads_.push_back(thread);
  pthread_attr_destroy(&attributes);
}

void PageLoader::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_ending_ || !waiting_.empty(); });
    if (is_ending_) return;
    const Bytes block = waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    load_block(block);
    lock.lock();
  }
}

}  // namespace vmcore
