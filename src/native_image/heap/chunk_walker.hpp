#pragma once

#include "native_image/heap/headers.hpp"

namespace vmcore::native_image {

/// Lists the objects of one chunk after another. It is one thread's.
class alignas(64) ChunkWalker {
 public:
  /// `holes` are the unused ends of TLABs, in address order.
  ChunkWalker(const Vm& vm, std::span<const AddressRange> holes)
      : vm_(vm), headers_(vm.headers()), holes_(holes) {}

  /// Leaves out fillers, and objects that the collector has copied.
  void walk(const Chunk& chunk);
  std::span<const HeapObject> objects() const { return std::span(objects_).first(count_); }
  /// What could not be parsed.
  const std::vector<AddressRange>& skipped() const { return skipped_; }
  /// The copies of those that were left out.
  const std::vector<Address>& copies() const { return copies_; }

  bool is_filled(AddressRange range) const {
    return follow({range.begin, range.end}, SIZE_MAX) == range.end;
  }
  /// Why a stretch that starts at `address` was skipped.
  Finding explain(Address address) const;

 private:
  void walk_stretch(AddressRange stretch, bool is_aligned);
  Address scan_usual_objects(AddressRange rest);
  /// The room of the object or original at the start of `rest`; zero if there is none that fits.
  std::uint64_t room_at(AddressRange rest) const;
  /// Where a chain of up to `most` objects ends.
  Address follow(AddressRange rest, std::size_t most) const;
  Address resume_after(AddressRange rest);

  const Vm& vm_;
  const Headers& headers_;
  std::span<const AddressRange> holes_;
  std::vector<HeapObject> objects_;
  std::size_t count_ = 0;
  std::vector<AddressRange> skipped_;
  std::vector<Address> copies_;
};

}  // namespace vmcore::native_image
