#pragma once

#include <memory>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// How a reference finds an object that was moved while the program ran.
enum class Moving { only_in_pauses, by_marks, by_colored_pointers };

struct Collector {
  std::string_view name;
  std::string_view flag;
  Moving moving;
  /// Lists the heap's spaces; null if the heap cannot be walked.
  void (*plan)(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
};

const Collector& find_collector(const Vm& vm);

/// Throws InputError, naming the collector, if its heap cannot be walked.
std::unique_ptr<Heap> open_heap(const Vm& vm);

/// Adds the young spaces that Serial and CMS share, and returns the old generation.
StructPtr plan_young_generation(const Vm& vm, const StructPtr& heap, HeapPlan& plan);

void plan_serial(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_cms(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_parallel(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_epsilon(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_g1(const Vm& vm, const StructPtr& heap, HeapPlan& plan);

}  // namespace vmcore::hotspot
