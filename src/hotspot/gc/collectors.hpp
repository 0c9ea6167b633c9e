#pragma once

#include <memory>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/objects/barrier.hpp"

namespace vmcore::hotspot {

struct Collector {
  std::string_view name;
  std::string_view flag;
  Moving moving;
  /// Lists the heap's spaces.
  void (*plan)(const Vm& vm, const StructPtr& heap, HeapPlan& plan);

  /// The phase of a full collection that its timer gives this title. Null if it has none.
  GcPhase (*full_gc_phase)(std::string_view title) = nullptr;
  /// Works out how to read the heap while a full collection adjusts pointers or moves objects.
  void (*read_compaction)(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                          PausedHeap& heap) = nullptr;
  /// Words that lead to the timer of its concurrent cycles. Null if it times none.
  std::vector<Address> (*cycle_timer_holders)(const Vm& vm) = nullptr;
  /// Null unless it moves objects while the program runs.
  OpenBarrier open_barrier = nullptr;
  /// In some releases, only the plan's `may_hold_stale_garbage` shows a cycle.
  bool has_untimed_cycles = false;
  /// In some releases, the length of an array's copy says how much of it has been scanned.
  bool counts_in_copied_arrays = false;
};

const Collector& find_collector(const Vm& vm);

/// The spaces, in address order and with bounds that can be trusted.
HeapPlan plan_heap(const Vm& vm);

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

GcPhase parallel_full_gc_phase(std::string_view title);

void read_serial_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                            PausedHeap& heap);
void read_parallel_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                              PausedHeap& heap);
void read_g1_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase, PausedHeap& heap);
void read_shenandoah_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                                PausedHeap& heap);

std::vector<Address> g1_timer_holders(const Vm& vm);
std::vector<Address> zgc_timer_holders(const Vm& vm);
std::vector<Address> shenandoah_timer_holders(const Vm& vm);

std::unique_ptr<Barrier> open_z_barrier(const Vm& vm, AddressRange heap);
std::unique_ptr<Barrier> open_shenandoah_barrier(const Vm& vm, AddressRange heap);

}  // namespace vmcore::hotspot
