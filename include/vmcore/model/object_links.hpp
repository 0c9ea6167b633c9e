#pragma once

#include <span>
#include <string>
#include <vector>

#include "vmcore/model/heap.hpp"
#include "vmcore/model/root.hpp"

namespace vmcore {

/// Where the instances of one class hold references. Every offset lies inside an instance.
struct LinkMap {
  std::vector<std::uint32_t> fields;  ///< the strong ones, injected ones too
  std::uint32_t first_element = 0;    ///< zero unless this is an array of references

  /// For a java.lang.ref.Reference, the two fields that `fields` leaves out; else zero.
  std::uint32_t referent = 0;
  /// The collector chains References through this while it marks, so it holds its object only
  /// once the referent is cleared.
  std::uint32_t discovered = 0;
  Strength referent_strength = Strength::strong;

  /// The mirror that each instance keeps alive; null if that is a root anyway.
  Address mirror;
  bool has_hidden_links = false;
};

/// A strong reference that is not in an instance field or an element.
struct HiddenLink {
  enum class Kind : std::uint8_t { static_field, constant_pool, class_slot, loader, stack };

  Kind kind = Kind::class_slot;
  Address target;  ///< never null
  Address slot;    ///< where it is stored; null if the link is only implied
  std::string name;
  bool conservative = false;  ///< as for a Root
};

/// What a back end knows of the object graph.
class ObjectLinks {
 public:
  virtual ~ObjectLinks() = default;

  /// Strong and weak roots, none null, in an order that does not depend on timing.
  virtual std::vector<Root> roots(unsigned jobs, Findings& findings) const = 0;

  virtual LinkMap map_of(const JavaClass& java_class) const = 0;
  /// What a mirror holds for its class, a loader for its classes, and a stack chunk in its frames.
  virtual std::vector<HiddenLink> hidden_links(const HeapObject& object,
                                               Findings& findings) const = 0;

  /// Reads many headers at once. Where there is no valid one, `bytes` is zero.
  virtual void decode(std::span<const Address> addresses, std::span<HeapObject> objects) const = 0;
};

}  // namespace vmcore
