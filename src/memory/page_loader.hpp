#pragma once

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "vmcore/base/address.hpp"

namespace vmcore {

/// Brings blocks of a mapped file into the page cache, on threads that start with the first
/// request.
///
/// MADV_WILLNEED needs no threads, but it fills the cache with small pages, whose upkeep costs as
/// much as a walk of them. Only a page fault reads a huge page, and it waits for the disk.
class PageLoader {
 public:
  PageLoader() = default;
  PageLoader(const PageLoader&) = delete;
  PageLoader& operator=(const PageLoader&) = delete;
  /// Forgets the requests that no thread has begun.
  ~PageLoader();

  /// The kernel cuts a request down to what the device takes at once, which is seldom less.
  static constexpr std::size_t kStep = 256U << 10;

  /// Asks for `mapped` up to the end of its first block, unless its start is cached. A reader is
  /// expected to go on through all of it. Any thread may call it.
  void load_soon(Bytes mapped);

 private:
  void expect_reader(Bytes mapped);
  void add_thread();
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Bytes> waiting_;
  std::unordered_map<std::uintptr_t, std::uintptr_t> asked_from_;  // by the end of a block
  Bytes advised_;
  bool is_ending_ = false;
  std::vector<pthread_t> threads_;
};

}  // namespace vmcore
