#pragma once

#include "openj9/heap/walked_heap.hpp"

namespace vmcore::openj9 {

class Collector final : public GarbageCollector {
 public:
  explicit Collector(const Vm& vm) : vm_(vm) {}

  bool is_in_heap(Address address) const override;
  bool is_in_gc_pause() const override;
  std::optional<GcState> gc_state() const override;
  const WalkedHeap& heap() const override { return heap_.make(vm_); }
  std::optional<std::uint64_t> max_heap_bytes() const override;

  /// Whether some objects may have been copied, with references to their originals left.
  bool is_copying() const;

 private:
  const Vm& vm_;
  Lazy<AddressRange> bounds_;
  Lazy<std::optional<GcState>> state_;
  Lazy<WalkedHeap> heap_;
};

}  // namespace vmcore::openj9
