#include "hotspot/frames/java_frames.hpp"

#include "hotspot/frames/compiled_values.hpp"
#include "hotspot/frames/inlined_access.hpp"
#include "hotspot/frames/interpreted_values.hpp"
#include "hotspot/frames/oop_maps.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

Frame& add_named_frame(std::vector<Frame>& out, const PhysicalFrame& physical,
                       const MethodRecord& method, std::optional<int> bci) {
  if (out.size() == StackLimits::kFrames) throw too_many_frames();
  Frame& frame = out.emplace_back();
  frame.kind = physical.type == FrameType::compiled ? FrameKind::compiled : FrameKind::interpreted;
  frame.pc = physical.pc;
  frame.sp = physical.sp;
  frame.approximate = physical.approximate;
  frame.deoptimized = physical.deoptimized;
  frame.in_virtual_thread = physical.in_continuation;
  frame.java_method = method.shared_from_this();
  if (method.is_native) {
    frame.kind = FrameKind::native_method;
  } else if (bci) {
    frame.bci = std::max(*bci, 0);
    frame.line = line_at(method.lines, *frame.bci);
  }
  return frame;
}

/// A native method's wrapper has no scopes to name its lock. Of the references that it keeps in its
/// frame, the receiver is the lowest, and a static method's class the highest.
void add_native_wrapper(std::vector<Frame>& out, const FrameContext& context, Findings& findings) {
  const PhysicalFrame& physical = context.frame;
  Frame& frame = add_named_frame(out, physical, *physical.method, std::nullopt);
  if (!physical.method->is_synchronized || physical.approximate) return;
  findings.attempt("a frame's values", [&] {
    const OopMap map = read_oop_map(context.walker, physical).value_or(OopMap());
    std::optional<std::uint64_t> place;
    for (const OopMap::Reference& each : map.references) {
      // Arguments that came on the stack stay in the caller's frame.
      if (each.in_register || each.place >= physical.blob->frame_bytes) continue;
      if (!place || (each.place > *place) == physical.method->is_static) place = each.place;
    }
    if (!place) return;
    FrameValue owner{.location = ValueLocation::stack_slot,
                     .address = physical.unextended_sp + *place};
    context.set(owner, JavaKind::reference, context.memory().read<std::uint64_t>(owner.address));
    frame.monitors.push_back({std::move(owner)});
  });
}

}  // namespace

JavaFrames::JavaFrames(StackWalker& walker, const StackOptions& options)
    : walker_(walker), options_(options), layout_(walker.vm().capability("frame_values")) {}

void JavaFrames::add(JavaThread& thread, WalkedStack& stack, Findings& findings) const {
  const PhysicalFrame* callee = nullptr;
  thread.frames.reserve(count_java_frames(stack.frames));
  for (PhysicalFrame& frame : stack.frames) {
    const std::size_t first = thread.frames.size();
    const StackReferences references = stack.references.of_frame(frame);
    const FrameContext context{walker_, layout_, references, frame, callee};
    if (frame.type == FrameType::interpreted) {
      add_interpreted(thread.frames, context, findings);
    } else if (frame.type == FrameType::compiled) {
      add_compiled(thread.frames, context, findings);
    } else if (frame.type == FrameType::native_wrapper) {
      add_native_wrapper(thread.frames, context, findings);
    } else if (frame.type == FrameType::entry && thread.stack.contains(frame.fp)) {
      thread.native_callers.push_back(native_caller(frame));
    }
    // A carrier's frames that are still in the heap take the place of the last one on its stack.
    if (frame.chunk && !thread.is_virtual) {
      const Address sp = first > 0 ? thread.frames[first - 1].sp : thread.stack.end;
      for (Frame& each : std::span(thread.frames).subspan(first)) each.sp = sp;
    }
    if (thread.frames.size() > first) frame.java_frame = thread.frames.size() - 1;
    callee = &frame;
  }
}

std::size_t JavaFrames::count_java_frames(const PhysicalFrames& frames) const {
  std::size_t count = 0;
  for (const PhysicalFrame& frame : frames) {
    const auto known =
        frame.pc_desc ? scopes_.find({frame.blob->address, frame.pc_desc->scope}) : scopes_.end();
    count += known != scopes_.end() ? known->second.size() : 1;
  }
  return std::min<std::size_t>(count, StackLimits::kFrames);
}

void JavaFrames::add_interpreted(std::vector<Frame>& out, const FrameContext& context,
                                 Findings& findings) const {
  Frame& frame = add_named_frame(out, context.frame, *context.frame.method, context.frame.bci);
  Findings ignored;
  (frame.approximate ? ignored : findings).attempt("a frame's values", [&] {
    frame.monitors = read_interpreted_monitors(context);
    if (!options_.with_values) return;
    frame.locals = read_interpreted_locals(context);
    frame.stack = read_interpreted_operands(context);
  });
}

void JavaFrames::add_compiled(std::vector<Frame>& out, const FrameContext& context,
                              Findings& findings) const {
  const PhysicalFrame& physical = context.frame;
  if (!physical.pc_desc) {
    add_named_frame(out, physical, *physical.method, std::nullopt);
    return;
  }
  const std::vector<NamedScope>& scopes = scopes_of(physical, *physical.pc_desc);
  if (scopes.back().method != physical.method) {
    const Address stream = physical.blob->scopes.begin;
    throw CorruptData(stream, fmt::format("the scopes at {} belong to another method", stream));
  }
  // The methods inlined at the next described pc may never have run.
  if (!physical.pc_desc->exact) {
    add_named_frame(out, physical, *physical.method, scopes.back().scope.bci);
    return;
  }

  std::vector<std::uint8_t> scratch;
  std::optional<DebugInfo> debug_info;
  std::optional<CompiledValues> values;
  for (const NamedScope& each : scopes) {
    const Scope& scope = each.scope;
    const MethodRecord& method = *each.method;
    Frame& frame = add_named_frame(out, physical, method, scope.bci);
    frame.inlined = &each != &scopes.back();
    if (frame.approximate || (scope.monitors == 0 && !options_.with_values)) continue;
    findings.attempt("a frame's values", [&] {
      if (!values) values.emplace(context, debug_info.emplace(debug_info_of(physical, scratch)));
      frame.monitors = values->monitors(scope);
      if (!options_.with_values) return;
      frame.locals = values->locals(scope, method);
      frame.stack = values->operands(scope);
    });
  }
}

void JavaFrames::add_inlined_access(JavaThread& thread, WalkedStack& stack,
                                    const PhysicalFrame& faulted,
                                    std::optional<MemoryAccess> access) const {
  std::vector<CallStep> hint;
  if (faulted.pc_desc) {
    for (const NamedScope& each : scopes_of(faulted, *faulted.pc_desc))
      hint.insert(hint.begin(), {each.method, each.scope.bci});
  }
  const std::vector<CallStep> way = find_inlined_access(walker_, *faulted.method, access, hint);
  if (way.empty()) return;
  std::vector<Frame> frames;
  for (auto step = way.rbegin(); step != way.rend(); ++step)
    add_named_frame(frames, faulted, *step->method, step->bci).inlined = step + 1 != way.rend();
  const auto outermost = std::ranges::find(thread.frames, false, &Frame::inlined);
  if (outermost == thread.frames.end()) return;
  frames.insert(frames.end(), outermost + 1, thread.frames.end());
  for (PhysicalFrame& each : stack.frames) {
    if (each.java_frame) *each.java_frame += frames.size() - thread.frames.size();
  }
  thread.frames = std::move(frames);
}

const std::vector<JavaFrames::NamedScope>& JavaFrames::scopes_of(const PhysicalFrame& frame,
                                                                 PcDesc pc_desc) const {
  const std::pair key(frame.blob->address, pc_desc.scope);
  if (const auto known = scopes_.find(key); known != scopes_.end()) return known->second;
  std::vector<std::uint8_t> scratch;
  std::vector<NamedScope> named;
  for (const Scope& scope : debug_info_of(frame, scratch).scopes(pc_desc.scope))
    named.push_back({scope, &method_of_scope(frame, scope.method_index)});
  return scopes_[key] = std::move(named);
}

DebugInfo JavaFrames::debug_info_of(const PhysicalFrame& frame,
                                    std::vector<std::uint8_t>& scratch) const {
  const AddressRange stream = frame.blob->scopes;
  return {Cursor(walker_.vm().memory().bytes(stream.begin, stream.size(), scratch), stream.begin),
          walker_.formats()};
}

const MethodRecord& JavaFrames::method_of_scope(const PhysicalFrame& frame,
                                                std::uint32_t index) const {
  const Address slot = word_at(frame.blob->metadata, std::int64_t{index} - 1);
  return walker_.methods().at(walker_.vm().memory().pointer(slot));
}

Registers JavaFrames::native_caller(const PhysicalFrame& entry) const {
  const FramePosition caller = walker_.linked_caller(entry.fp);
  return walker_.cpu().moved_to({}, caller.pc, caller.sp, caller.fp);
}

}  // namespace vmcore::hotspot
