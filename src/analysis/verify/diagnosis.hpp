#pragma once

#include "analysis/verify/evidence.hpp"

// From raw evidence to wounds, in the order that the steps run.
namespace vmcore {

/// Turns the suspect references into wounds: one for each object that is at fault.
void blame_references(Evidence& evidence);

/// Says which object each wound is in, and makes one of those that have one cause.
void merge_wounds(Evidence& evidence);

/// Adds the bytes found, the objects before, a likely overrun, and any innocent explanation.
void add_context(Wound& wound, Evidence& evidence);

/// Marks the wound that the process crashed on, which no instant of a healthy VM then excuses.
void find_fatal_wound(Evidence& evidence);

/// Says who refers to the first few damaged objects, and to the arrays that overran them.
void add_referrers(std::span<Wound> wounds, const Evidence& evidence, Findings& findings);

/// Gives the address at which an object was damaged, if a collection has since copied it.
void trace_back_to_original(Wound& wound, const Evidence& evidence);

/// Names the array whose overrun a collection has since turned into this bad reference.
void trace_back_to_overrun(Wound& wound, const Evidence& evidence);

/// The stretch of the heap that a wound spoils; empty for one elsewhere.
AddressRange extent_of(const Wound& wound, Evidence& evidence);

/// The object that the walk found to cover `address`.
std::optional<HeapObject> walked_object_at(Evidence& evidence, Address address);
/// The objects that a walk finds after an excused break may be stale ones, and share its excuse.
std::optional<Excuse> find_excuse(AddressRange extent, Evidence& evidence);

}  // namespace vmcore
