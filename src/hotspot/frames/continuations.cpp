// The part of StackWalker that follows virtual threads' frames through the heap.

#include "hotspot/frames/stack_walker.hpp"
#include "hotspot/objects/references.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {

FramePosition StackWalker::cross_return_barrier(const ThreadRecord& thread, Address sp,
                                                PhysicalFrames& frames) {
  // Frames come back from the heap a few at a time. The rest are still in the continuation of the
  // nearest entry up the stack.
  ChainGuard guard("the list of continuations", StackLimits::kFrames);
  StructPtr entry = thread.thread.follow(fields_.member("JavaThread::_cont_entry"));
  while (guard.visit(entry.address()) && thread.stack.contains(entry.address()) &&
         entry.address() < sp) {
    entry = entry.follow(fields_.member("ContinuationEntry::_parent"));
  }
  if (!thread.stack.contains(entry.address())) {
    throw CorruptData(sp, fmt::format("the frame at {} returns to no continuation", sp));
  }
  const Address stored = entry.pointer(fields_.member("ContinuationEntry::_cont"));
  walk_chunks(
      references_.of_thread(thread.thread).of_frame_at(entry.address()).from_wide(stored.value()),
      frames);
  constexpr std::uint64_t kStackAlignment = 16;
  return linked_caller(entry.address() +
                       align_up(fields_.constant("ContinuationEntry::size"), kStackAlignment));
}

void StackWalker::walk_chunks(Address continuation, PhysicalFrames& frames) {
  ChainGuard guard("the list of stack chunks", StackLimits::kFrames);
  for (std::optional<Object> chunk = Object(vm_, continuation).follow("tail");
       chunk && guard.visit(chunk->address()); chunk = chunk->follow("parent")) {
    walk_chunk(stack_of_chunk(*chunk), frames);
  }
}

void StackWalker::walk_chunk(const ChunkStack& chunk, PhysicalFrames& frames) {
  const AddressRange stack = chunk.frames;
  if (stack.empty()) return;
  for (FramePosition at = linked_caller(layout_.link_below(stack.begin)); at.sp < stack.end;) {
    // A chunk moves, so an interpreted frame's pointer is kept as a distance from its slot.
    if (interpreter_.contains(at.pc)) at.fp = at.saved_fp + kWord * at.fp.value();
    PhysicalFrame frame = identify(at);
    frame.chunk = chunk;
    frame.all_references_narrow = chunk.has_bitmap && vm_.references().width() < kWord;
    const bool is_interpreted = frame.type == FrameType::interpreted;
    if (frame.type == FrameType::entry || (is_interpreted && !stack.contains(frame.fp))) {
      throw CorruptData(at.sp, fmt::format("the frame at {} leaves its stack chunk", at.sp));
    }
    append_frame(frames, frame);
    if (is_interpreted && interpreted(frame.fp).locals() + kWord >= stack.end) return;
    at = *caller_of(frame, stack);
    if (at.sp <= frame.sp) {
      throw CorruptData(frame.sp, fmt::format("the frame at {} lies above its caller", frame.sp));
    }
  }
}

}  // namespace vmcore::hotspot
