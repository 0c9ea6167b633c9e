#pragma once

#include "analysis/verify/evidence.hpp"

// From raw evidence to defects, in the order that the steps run.
namespace vmcore {

/// Turns the suspect references into defects: one for each object that is at fault.
void blame_references(Evidence& evidence);

/// Says which object each defect is in, and makes one of those that have one cause.
void merge_defects(Evidence& evidence);

/// Adds the bytes found, the objects before, a likely overrun, and any benign cause.
void add_context(Defect& defect, Evidence& evidence);

/// Marks the defect that the process crashed on, for which no benign cause is then accepted.
void find_fatal_defect(Evidence& evidence);

/// Says who refers to the first few damaged objects, and to the arrays that overran them.
void add_referrers(std::span<Defect> defects, const Evidence& evidence, Findings& findings);

/// Gives the address at which an object was damaged, if a collection has since copied it.
void trace_back_to_original(Defect& defect, const Evidence& evidence);

/// Names the array whose overrun a collection has since turned into this bad reference.
void trace_back_to_overrun(Defect& defect, const Evidence& evidence);

/// The stretch of the heap that a defect spoils; empty for one elsewhere.
AddressRange extent_of(const Defect& defect, Evidence& evidence);

/// The object that the walk found to cover `address`.
std::optional<HeapObject> walked_object_at(Evidence& evidence, Address address);
/// The objects that a walk finds after a benign break may be stale ones, and share its cause.
std::optional<BenignCause> find_benign_cause(AddressRange extent, Evidence& evidence);

}  // namespace vmcore
