#pragma once

#include <memory>
#include <set>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// How a reference finds an object that was moved while the program ran.
enum class Moving { only_in_pauses, by_marks, by_colored_pointers };

bool is_generational_zgc(const Vm& vm);

/// What a collector's load barrier does: from a stored pointer to where the object is now.
class Barrier {
 public:
  virtual ~Barrier() = default;
  virtual Address resolve(std::uint64_t pointer) const = 0;
  /// The same for a pointer that is stored in the heap, at `slot`.
  virtual Address resolve_field(std::uint64_t pointer, Address /*slot*/) const {
    return resolve(pointer);
  }
  /// The same for one that the VM keeps at `slot`, outside the heap.
  virtual Address resolve_root(std::uint64_t pointer, Address /*slot*/) const {
    return resolve(pointer);
  }
  /// Whether a word is an address in the heap with a color that the collector uses.
  virtual bool is_colored_pointer(std::uint64_t /*word*/) const { return false; }
  /// Whether some objects are being moved in a way that resolve() cannot follow.
  virtual bool objects_are_in_flux() const { return false; }
  /// Where objects are read from, if that is not the heap's reserved range.
  virtual std::optional<AddressRange> heap_view() const { return std::nullopt; }
};

using OpenBarrier = std::unique_ptr<Barrier> (*)(const Vm& vm, AddressRange heap);

/// Follows forwarding pointers in mark words, as Shenandoah and a young pause leave them. Only
/// objects in `sources` have one. A reference to one of the `lost` reads as null.
std::unique_ptr<Barrier> make_mark_forwarding_barrier(const Vm& vm, AddressRange heap,
                                                      AddressRange sources,
                                                      std::set<Address> lost = {});

/// Where the object went, if `mark` says that it was copied.
constexpr Address forwardee(std::uint64_t mark) {
  constexpr std::uint64_t kForwarded = 3;
  return Address((mark & 7) == kForwarded ? mark & ~kForwarded : 0);
}

}  // namespace vmcore::hotspot
