#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <type_traits>

namespace vmcore {

/// Zeroed memory, in huge pages where the system has them. If it would take much of the memory that
/// is left, it is a temporary file instead, whose pages the kernel can write out and drop.
class ZeroedMemory {
 public:
  ZeroedMemory() = default;
  /// Throws InputError if the disk has no room either, or std::bad_alloc.
  explicit ZeroedMemory(std::size_t bytes);

  void* data() const { return start_.get(); }
  /// Takes its page faults now, on several threads. Only a hint.
  void fault_in(unsigned jobs) const;

 private:
  struct Release {
    std::size_t mapped_bytes;  // zero for a block of malloc
    void operator()(void* start) const;
  };

  std::unique_ptr<void, Release> start_{nullptr, Release{0}};
};

/// A large array of zeros that costs memory only where it is used.
template <class T>
class FlatArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  FlatArray() = default;
  explicit FlatArray(std::size_t size) : memory_(size * sizeof(T)), size_(size) {}
  /// For an array that one thread will use whole, and would spend much of its time on page faults.
  FlatArray(std::size_t size, unsigned jobs) : FlatArray(size) { memory_.fault_in(jobs); }

  std::size_t size() const { return size_; }
  T* data() { return static_cast<T*>(memory_.data()); }
  const T* data() const { return static_cast<const T*>(memory_.data()); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  std::span<const T> all() const { return {data(), size_}; }

  // For an element that other threads may write meanwhile. These order no other access.
  T peek(std::size_t index) { return shared(index).load(std::memory_order_relaxed); }
  void poke(std::size_t index, T value) { shared(index).store(value, std::memory_order_relaxed); }
  std::atomic_ref<T> shared(std::size_t index) { return std::atomic_ref(data()[index]); }

 private:
  ZeroedMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace vmcore
