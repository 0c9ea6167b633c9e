#pragma once

#include "vmcore/analysis/summary.hpp"

// These fill a summary's Symptoms.
namespace vmcore {

void add_pending_operation(const Runtime& runtime, Summary& summary);

bool may_show_symptoms(const JavaClass& java_class);
/// `objects` are the instances of such classes. The summary must have all its threads.
void add_heap_symptoms(const Runtime& runtime, std::span<const HeapObject> objects,
                       Summary& summary, Findings& findings);

void add_native_memory(const Runtime& runtime, unsigned jobs, Summary& summary);

}  // namespace vmcore
