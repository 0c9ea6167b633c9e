#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>

namespace vmcore {

/// Zeroed memory, in huge pages where the system has them. Throws std::bad_alloc.
void* allocate_zeroed(std::size_t count, std::size_t element_bytes);

/// Takes the page faults of this memory now, on several threads. Only a hint.
void fault_in(void* memory, std::size_t bytes, unsigned jobs);

/// A large array of zeros that costs memory only where it is used.
template <class T>
class FlatArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  FlatArray() = default;
  explicit FlatArray(std::size_t size)
      : items_(static_cast<T*>(allocate_zeroed(size, sizeof(T)))), size_(size) {}
  /// For an array that one thread will use whole, and would spend much of its time on page faults.
  FlatArray(std::size_t size, unsigned jobs) : FlatArray(size) {
    fault_in(data(), size * sizeof(T), jobs);
  }

  std::size_t size() const { return size_; }
  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }
  T& operator[](std::size_t index) { return items_.get()[index]; }
  const T& operator[](std::size_t index) const { return items_.get()[index]; }

 private:
  struct Free {
    void operator()(T* items) const { std::free(items); }
  };

  std::unique_ptr<T, Free> items_;
  std::size_t size_ = 0;
};

}  // namespace vmcore
