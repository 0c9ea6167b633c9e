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
  /// Lists the heap's spaces.
  void (*plan)(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
};

const Collector& find_collector(const Vm& vm);

std::unique_ptr<Heap> open_heap(const Vm& vm);

/// Adds the young spaces that Serial and CMS share, and returns the old generation.
StructPtr plan_young_generation(const Vm& vm, const StructPtr& heap, HeapPlan& plan);

void plan_serial(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_cms(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_parallel(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_epsilon(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_g1(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_zgc(const Vm& vm, const StructPtr& heap, HeapPlan& plan);
void plan_shenandoah(const Vm& vm, const StructPtr& heap, HeapPlan& plan);

/// False between cycles, when no reference leads to an object that has been copied.
bool shenandoah_may_have_copies(const Vm& vm, const StructPtr& heap);

}  // namespace vmcore::hotspot
