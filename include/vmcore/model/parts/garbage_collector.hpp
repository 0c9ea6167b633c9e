#pragma once

#include <optional>

#include "vmcore/model/gc_state.hpp"
#include "vmcore/model/heap.hpp"

namespace vmcore {

class GarbageCollector {
 public:
  virtual ~GarbageCollector() = default;

  /// The addresses set aside for objects. This works even where heap() throws.
  virtual bool is_in_heap(Address address) const = 0;
  /// Whether it had stopped the program.
  virtual bool is_in_gc_pause() const = 0;
  /// Nothing outside a collection.
  virtual std::optional<GcState> gc_state() const = 0;
  virtual const Heap& heap() const = 0;
  virtual std::optional<std::uint64_t> max_heap_bytes() const = 0;
};

}  // namespace vmcore
