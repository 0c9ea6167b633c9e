#include "openj9/threads/stack_walker.hpp"

#include "openj9/limits.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::openj9 {
namespace {

/// The VM's own code returns to the instruction after an invoke, too.
bool is_at(Address pc, Address code) {
  constexpr std::uint64_t kInvokeBytes = 3;
  return code && (pc == code || pc == code + kInvokeBytes);
}

}  // namespace

CompiledFrames::CompiledFrames()
    : InputError(FindingKind::compiled_frames,
                 "it goes on in code of OpenJ9's JIT, whose frames are not read; the javacore or "
                 "jdmpview shows them") {}

StackState read_stack_state(const Capability& fields, const StructPtr& record,
                            std::string_view owner) {
  const auto pointer = [&](std::string_view name) {
    return record.pointer(fields.member(fmt::format("{}::{}", owner, name)));
  };
  StackState state{pointer("pc"), pointer("literals"), pointer("sp"), pointer("arg0EA"),
                   pointer("j2iFrame")};
  const StructPtr stack(record.memory(), pointer("stackObject"));
  if (!stack) return {};
  state.stack.end = stack.pointer(fields.member("J9JavaStack::end"));
  state.stack.begin =
      state.stack.end - checked_count(stack.integer(fields.member("J9JavaStack::size")),
                                      std::min(J9Limits::kStackBytes, state.stack.end.value()),
                                      stack.address(), "the size of a stack");
  if (fields.has(fmt::format("{}::monitorEnterRecords", owner)))
    state.monitor_records = pointer("monitorEnterRecords");
  return state;
}

StackWalker::StackWalker(const Vm& vm)
    : vm_(vm),
      fields_(vm.capability("stacks")),
      methods_(vm),
      call_in_pc_(vm.java_vm().pointer(fields_.member("J9JavaVM::callInReturnPC"))),
      placeholder_pc_(fields_.has("J9JavaVM::impdep1PC")
                          ? vm.java_vm().pointer(fields_.member("J9JavaVM::impdep1PC"))
                          : Address()),
      saved_pc_below_(fields_.member("J9SFStackFrame::savedA0").offset -
                      fields_.member("J9SFStackFrame::savedPC").offset),
      saved_literals_below_(fields_.member("J9SFStackFrame::savedA0").offset -
                            fields_.member("J9SFStackFrame::savedCP").offset),
      last_special_pc_(fields_.constant("J9SFStackFrame::J9SF_MAX_SPECIAL_FRAME_TYPE")),
      compiled_callout_pc_(fields_.constant("J9SFStackFrame::J9SF_FRAME_TYPE_JIT_JNI_CALLOUT")),
      hidden_tag_(fields_.constant("J9SFStackFrame::J9SF_A0_INVISIBLE_TAG")) {}

/// In place of a method, `literals` counts the bytes that were pushed onto such a frame.
std::pair<Address, bool> StackWalker::read_special(const StackState& state, StackFrame& frame) {
  const auto is = [&](std::string_view type) {
    return state.pc ==
           Address(fields_.constant(fmt::format("J9SFStackFrame::J9SF_FRAME_TYPE_{}", type)));
  };
  const bool has_method =
      is("METHOD") || is("NATIVE_METHOD") || is("JNI_NATIVE_METHOD") || is("JIT_JNI_CALLOUT");
  if (is("JIT_RESOLVE")) throw CompiledFrames();
  const bool is_call_in = is_at(state.pc, call_in_pc_);
  if (!has_method && !is_call_in && !is("GENERIC_SPECIAL") && !is("METHODTYPE"))
    throw CorruptData(state.sp, fmt::format("the frame at {} is of no known type", state.sp));
  const std::string shape = has_method         ? "J9SFMethodFrame"
                            : is_call_in       ? "J9SFJNICallInFrame"
                            : is("METHODTYPE") ? "J9SFMethodTypeFrame"
                                               : "J9SFSpecialFrame";
  const std::uint64_t last_word = fields_.member(shape + "::savedA0").offset;
  const StructPtr record =
      vm_.at(is_call_in ? state.arguments - last_word : state.sp + state.literals.value());
  frame.operands = {state.sp,
                    record.address() + fields_.member(shape + "::specialFrameFlags").offset};
  if (const Address method =
          has_method ? record.pointer(fields_.member("J9SFMethodFrame::method")) : Address())
    frame.method = methods_.at(method);
  const bool has_compiled_caller =
      (record.integer(fields_.member(shape + "::specialFrameFlags")) &
       fields_.constant(
           "J9StackWalkConstants::J9_STACK_FLAGS_JIT_TRANSITION_TO_INTERPRETER_MASK")) != 0;
  return {record.address() + last_word, has_compiled_caller};
}

std::pair<Address, bool> StackWalker::read_bytecoded(const StackState& state, StackFrame& frame) {
  if (!state.literals && state.arguments == state.called_by_compiled) throw CompiledFrames();
  const std::shared_ptr<const MethodRecord>& method = methods_.at(state.literals);
  if (!is_at(state.pc, placeholder_pc_)) {
    frame.method = method;
    frame.bci = state.pc - method->bytecodes.begin;
    if (frame.bci > method->bytecodes.size()) {
      throw CorruptData(state.sp,
                        fmt::format("the frame at {} is at {}, outside its method {}.{}", state.sp,
                                    state.pc, method->class_name, method->name));
    }
  }
  const Address last =
      state.arguments - (method->local_slots + (method->has_hidden_slot ? 1 : 0)) * kWord;
  frame.operands = {state.sp, last - saved_literals_below_};
  return {last, last == state.called_by_compiled};
}

void StackWalker::walk(StackState state, std::vector<StackFrame>& frames) {
  const AddressSpace& memory = vm_.memory();
  for (std::uint32_t call_ins = 0; state.pc;) {
    if (frames.size() == StackLimits::kFrames)
      throw CorruptData(state.sp, "there are more frames than the limit");
    StackFrame frame{.call_ins = call_ins};
    const bool is_call_in = is_at(state.pc, call_in_pc_);
    const auto [last, has_compiled_caller] = is_call_in || state.pc.value() <= last_special_pc_
                                                 ? read_special(state, frame)
                                                 : read_bytecoded(state, frame);
    // Compiled code that calls a native method leaves no arg0EA for it.
    if (state.pc == compiled_callout_pc_) state.arguments = last;
    if (!state.stack.contains(state.sp) || last < state.sp || state.arguments < last ||
        !state.stack.contains(state.arguments)) {
      throw CorruptData(state.sp,
                        fmt::format("the frame at {} does not lie within its stack", state.sp));
    }
    const auto saved = memory.read<std::uint64_t>(last);
    if ((saved & hidden_tag_) != 0) frame.method = nullptr;
    frame.locals = {last + kWord, state.arguments + kWord};
    frames.push_back(std::move(frame));
    if (has_compiled_caller) throw CompiledFrames();
    call_ins += is_call_in ? 1 : 0;
    state.sp = state.arguments + kWord;
    state.pc = memory.pointer(last - saved_pc_below_);
    state.literals = memory.pointer(last - saved_literals_below_);
    state.arguments = Address(saved & ~(kWord - 1));
  }
}

}  // namespace vmcore::openj9
