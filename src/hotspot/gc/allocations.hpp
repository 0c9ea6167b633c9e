#pragma once

#include <set>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"
#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {

/// The threads that may be half-way through allocating or locking an object.
std::vector<ThreadRecord> busy_threads(const Vm& vm);

/// The registers of a thread that has some in the core, then the words of the VM's frames on its
/// stack.
std::vector<Address> register_and_frame_words(const Vm& vm, const ThreadRecord& record);

/// Where objects may be under construction. An allocation moves a top first and writes the header
/// last, so for a while the objects of an earlier age show through.
struct Allocations {
  std::set<Address> threads;  ///< those that may be building an object in their own TLAB
  bool any_busy = false;
  bool any_in_vm = false;
  bool lacks_registers = false;
  /// A pause is ending, or has allocated a block for a thread that has yet to wake.
  bool follows_pause = false;
  /// The heap addresses that busy threads have in registers or frames.
  std::set<Address> held_in_tlabs;
  std::set<Address> held_elsewhere;
};

Allocations find_allocations(const Vm& vm, const HeapPlan& plan);

/// The TLAB among whose objects `address` is, or null.
const Tlab* tlab_holding(const HeapPlan& plan, Address address);
/// The space among whose objects `address` is, or null.
const Space* space_holding(const HeapPlan& plan, Address address);

}  // namespace vmcore::hotspot
