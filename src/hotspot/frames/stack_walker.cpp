#include "hotspot/frames/stack_walker.hpp"

#include <algorithm>

#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

bool enters_continuation(const PhysicalFrame& frame) {
  return frame.type == FrameType::native_wrapper && frame.method->name == "enterSpecial" &&
         frame.method->class_name == "jdk.internal.vm.Continuation";
}

void require_on_stack(Address address, AddressRange stack, std::string_view what) {
  if (stack.contains(address) && address.value() % kWord == 0) return;
  throw CorruptData(stack.begin, fmt::format("{} is {}, outside the rest of the stack ({} to {})",
                                             what, address, stack.begin, stack.end));
}

}  // namespace

InputError too_many_frames() {
  return {FindingKind::too_many_frames,
          fmt::format("it has more than the limit of {} frames", StackLimits::kFrames)};
}

void append_frame(PhysicalFrames& frames, const PhysicalFrame& frame) {
  if (frames.size() == StackLimits::kFrames) throw too_many_frames();
  frames.push_back(frame);
}

StackWalker::StackWalker(const Vm& vm)
    : vm_(vm),
      layout_(frame_layout_of(vm)),
      fields_(vm.capability("frames")),
      formats_(read_release_formats(vm)),
      references_(vm),
      code_(vm),
      methods_(vm, formats_.stream_bias),
      call_stub_return_(
          fields_.static_pointer("StubRoutines::_call_stub_return_address").address()),
      thread_anchor_(fields_.member("JavaThread::_anchor")),
      wrapper_anchor_(fields_.member("JavaCallWrapper::_anchor")),
      anchor_sp_(fields_.member("JavaFrameAnchor::_last_Java_sp")),
      anchor_fp_(fields_.member("JavaFrameAnchor::_last_Java_fp")),
      anchor_pc_(fields_.member("JavaFrameAnchor::_last_Java_pc")) {
  vm.findings().attempt("the interpreter", [&] {
    const StructPtr queue = fields_.static_pointer("AbstractInterpreter::_code");
    const Address begin = queue.pointer(fields_.member("StubQueue::_stub_buffer"));
    interpreter_ = {begin, begin + queue.integer(fields_.member("StubQueue::_buffer_limit"))};
  });
}

std::optional<FramePosition> StackWalker::anchor_of(const ThreadRecord& thread) const {
  return read_anchor(thread.thread.address_of(thread_anchor_));
}

std::optional<FramePosition> StackWalker::read_anchor(Address anchor) const {
  const StructPtr record = vm_.at(anchor);
  const Address sp = record.pointer(anchor_sp_);
  if (!sp) return std::nullopt;
  const Address pc = record.pointer(anchor_pc_);
  return FramePosition{sp, record.pointer(anchor_fp_),
                       cpu().code_address(pc ? pc : vm_.memory().pointer(sp - kWord))};
}

void StackWalker::walk(const ThreadRecord& thread, FramePosition start, PhysicalFrames& frames) {
  // Each frame must lie above the one before, which bounds the walk.
  AddressRange rest = thread.stack;
  std::size_t outside_continuation = 0;
  for (std::optional<FramePosition> at = start; at;) {
    require_on_stack(at->sp, rest, "a frame's stack pointer");
    rest.begin = at->sp + kWord;
    if (interpreter_.contains(at->pc)) require_on_stack(at->fp, rest, "a frame pointer");

    const PhysicalFrame frame = identify(*at);
    const bool at_barrier =
        frame.blob != nullptr && frame.blob->kind == BlobKind::continuation_stubs;
    if (at_barrier || enters_continuation(frame)) {
      at = at_barrier ? cross_return_barrier(thread, frame.sp, frames) : caller_of(frame, rest);
      for (; outside_continuation < frames.size(); ++outside_continuation) {
        frames[outside_continuation].in_continuation = true;
      }
    } else {
      append_frame(frames, frame);
      at = caller_of(frame, rest);
    }
  }
}

PhysicalFrame StackWalker::identify(const FramePosition& position) {
  PhysicalFrame frame{position};
  if (interpreter_.contains(frame.pc)) {
    identify_interpreted(frame);
    return frame;
  }
  if (frame.pc == call_stub_return_) {
    frame.type = FrameType::entry;
    return frame;
  }
  frame.blob = code_.find(frame.pc);
  if (frame.blob == nullptr) {
    throw CorruptData(frame.sp, fmt::format("the frame at {} returns to {}, which is not Java code",
                                            frame.sp, frame.pc));
  }
  if (frame.blob->kind == BlobKind::compiled_method) identify_compiled(frame);
  if (frame.blob->kind == BlobKind::upcall_stub) frame.type = FrameType::entry;
  return frame;
}

void StackWalker::identify_interpreted(PhysicalFrame& frame) {
  const InterpretedFrame slots = interpreted(frame.fp);
  frame.type = FrameType::interpreted;
  frame.method = &methods_.at(slots.method());
  if (frame.method->is_native) return;
  const AddressRange bytecodes = frame.method->bytecodes;
  const Address pointer = slots.bytecode_pointer();
  // During a collection JDK 8 keeps the index in place of the pointer.
  const std::uint64_t bci =
      bytecodes.contains(pointer) ? pointer - bytecodes.begin : pointer.value();
  if (bci >= bytecodes.size()) {
    throw CorruptData(
        frame.fp, fmt::format("the frame at {} is at {}, outside the bytecodes of {}.{}", frame.fp,
                              pointer, frame.method->class_name, frame.method->name));
  }
  frame.bci = static_cast<int>(bci);
}

void StackWalker::identify_compiled(PhysicalFrame& frame) {
  const CodeBlob& blob = *frame.blob;
  frame.method = &methods_.at(blob.method);
  frame.type = frame.method->is_native ? FrameType::native_wrapper : FrameType::compiled;
  if (frame.method->is_native) return;
  frame.deoptimized = std::ranges::find(blob.deopt_handlers, frame.pc) != blob.deopt_handlers.end();
  if (frame.deoptimized) {
    frame.pc =
        cpu().code_address(vm_.memory().pointer(frame.unextended_sp + blob.original_pc_offset));
  }
  frame.pc_desc = code_.describe(blob, frame.pc);
  frame.approximate = !frame.pc_desc || !frame.pc_desc->exact;
}

FramePosition StackWalker::linked_caller(Address fp) const {
  const Address link = word_at(fp, layout_.saved_fp);
  return {.sp = word_at(fp, layout_.caller_sp),
          .fp = vm_.memory().pointer(link),
          .pc = cpu().code_address(vm_.memory().pointer(word_at(fp, layout_.return_pc))),
          .saved_fp = link};
}

FramePosition StackWalker::caller_of_fixed_size(const PhysicalFrame& frame) const {
  if (frame.blob == nullptr || frame.blob->frame_bytes == 0) {
    throw CorruptData(
        frame.sp, fmt::format("the frame at {} is in code of no known frame size, at {}", frame.sp,
                              frame.pc));
  }
  return linked_caller(layout_.link_below(frame.unextended_sp + frame.blob->frame_bytes));
}

std::optional<FramePosition> StackWalker::caller_of(const PhysicalFrame& frame,
                                                    AddressRange stack) const {
  if (frame.type == FrameType::interpreted) {
    FramePosition caller = linked_caller(frame.fp);
    caller.unextended_sp = interpreted(frame.fp).caller_unextended_sp();
    return caller;
  }
  if (frame.type != FrameType::entry) return caller_of_fixed_size(frame);

  require_on_stack(frame.fp, stack, "an entry frame's frame pointer");
  Address anchor;
  if (frame.blob == nullptr) {
    anchor = vm_.memory().pointer(word_at(frame.fp, layout_.call_wrapper)) + wrapper_anchor_.offset;
  } else {
    const Member offset = fields_.member("UpcallStub::_frame_data_offset");
    anchor =
        frame.unextended_sp + vm_.memory().read<std::uint32_t>(frame.blob->address + offset.offset);
  }
  require_on_stack(anchor, {frame.sp, stack.end}, "the JavaCallWrapper of a call into Java");
  return read_anchor(anchor);
}

}  // namespace vmcore::hotspot
