#pragma once

#include "hotspot/frames/interpreted_frame.hpp"
#include "hotspot/frames/physical_frame.hpp"
#include "hotspot/frames/stack_references.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/cpu/cpu.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {

using PhysicalFrames = std::vector<PhysicalFrame>;

/// One thread's physical frames, with what it takes to read references from them.
struct WalkedStack {
  StackReferences references;
  PhysicalFrames frames;
  /// Of a thread that was stopped in generated code.
  std::optional<Registers> registers;
};

/// Follows physical frames from callee to caller. A walk appends to `frames`, innermost first, and
/// throws CorruptData where the stack breaks. Frames point into the walker's caches, so it must
/// outlive them. Not to be shared between threads.
class StackWalker {
 public:
  explicit StackWalker(const Vm& vm);

  /// Where the thread last left Java code; nothing if it is there now, or never was.
  std::optional<FramePosition> anchor_of(const ThreadRecord& thread) const;
  /// Walks to the thread's outermost entry frame.
  void walk(const ThreadRecord& thread, FramePosition start, PhysicalFrames& frames);
  /// Walks the frames that a jdk.internal.vm.Continuation keeps in the heap.
  void walk_chunks(Address continuation, PhysicalFrames& frames);
  void walk_chunk(const ChunkStack& chunk, PhysicalFrames& frames);

  /// The frame at a position. Throws CorruptData if there is none.
  PhysicalFrame identify(const FramePosition& position);
  /// The caller of a frame that keeps a frame pointer.
  FramePosition linked_caller(Address fp) const;
  InterpretedFrame interpreted(Address fp) const { return {vm_.memory(), layout_, formats_, fp}; }

  const Vm& vm() const { return vm_; }
  const Cpu& cpu() const { return *vm_.process().cpu; }
  const FrameLayout& layout() const { return layout_; }
  const ReleaseFormats& formats() const { return formats_; }
  const StackReferences& references() const { return references_; }
  AddressRange interpreter() const { return interpreter_; }
  CodeCache& code() { return code_; }
  Methods& methods() { return methods_; }

 private:
  std::optional<FramePosition> read_anchor(Address anchor) const;
  void identify_interpreted(PhysicalFrame& frame);
  void identify_compiled(PhysicalFrame& frame);
  /// Nothing at the outermost entry frame.
  std::optional<FramePosition> caller_of(const PhysicalFrame& frame, AddressRange stack) const;
  FramePosition caller_of_fixed_size(const PhysicalFrame& frame) const;

  // In continuations.cpp.
  FramePosition cross_return_barrier(const ThreadRecord& thread, Address sp,
                                     PhysicalFrames& frames);

  const Vm& vm_;
  const FrameLayout& layout_;
  Capability fields_;
  ReleaseFormats formats_;
  StackReferences references_;
  CodeCache code_;
  Methods methods_;
  AddressRange interpreter_;
  Address call_stub_return_;
  Member thread_anchor_;
  Member wrapper_anchor_;
  Member anchor_sp_;
  Member anchor_fp_;
  Member anchor_pc_;
};

InputError too_many_frames();
/// Appends a frame, or throws past StackLimits::kFrames.
void append_frame(PhysicalFrames& frames, const PhysicalFrame& frame);

}  // namespace vmcore::hotspot
