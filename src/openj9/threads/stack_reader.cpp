#include "openj9/threads/stack_reader.hpp"

#include "openj9/objects.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::openj9 {

ObjectType type_at(const Vm& vm, Address address) {
  const std::optional<ObjectHeader> header =
      vm.gc().is_in_heap(address) ? vm.objects().try_header_of(address) : std::nullopt;
  if (!header) return {};
  return {header->java_class, mirrored_class(vm, address, *header->java_class)};
}

FrameValue StackReader::reference_at(Address slot, int index) const {
  const Address object = vm_.objects().in_root(slot);
  return {.slot = index,
          .location = ValueLocation::stack_slot,
          .address = slot,
          .value = Value{JavaKind::reference, object.value()},
          .referent = type_at(vm_, object)};
}

/// Slots carry no tags, and the VM drops the class file's table of them.
FrameValue StackReader::guess_at(Address slot, int index) const {
  FrameValue value = reference_at(slot, index);
  value.guessed = true;
  if (value.referent.java_class == nullptr)
    value.value = {JavaKind::int64, vm_.memory().read<std::uint64_t>(slot)};
  return value;
}

void StackReader::add_method_lock(const StackFrame& walked, Frame& frame) const {
  const MethodRecord& method = *walked.method;
  if (!method.is_synchronized || (walked.locals.empty() && !method.is_static)) return;
  // A method that has no frame of its own yet has no slot for its lock either.
  const bool has_slot = walked.locals.size() > method.local_slots * kWord && !method.is_native;
  FrameValue lock =
      method.is_static && !has_slot
          ? FrameValue{.location = ValueLocation::constant,
                       .value = Value{JavaKind::reference, method.owner->mirror.value()},
                       .referent = type_at(vm_, method.owner->mirror)}
          : reference_at(has_slot ? walked.locals.begin : walked.locals.end - kWord, 0);
  lock.guessed = frame.approximate;
  frame.monitors.push_back({std::move(lock)});
}

/// Each record names its frame by that frame's distance from the end of the stack.
void StackReader::add_entered_locks(const WalkedStack& stack, JavaThread& thread) const {
  std::unordered_map<Address, Frame*> by_arguments;
  std::size_t index = stack.first_index;
  for (const StackFrame& each : stack.frames) {
    if (each.method) by_arguments[each.locals.end - kWord] = &thread.frames[index++];
  }
  ChainGuard guard("the list of entered monitors", StackLimits::kFrames);
  for (StructPtr record = vm_.at(stack.state.monitor_records); guard.visit(record.address());
       record = record.follow(fields_.member("J9MonitorEnterRecord::next"))) {
    const auto found = by_arguments.find(
        stack.state.stack.end - record.integer(fields_.member("J9MonitorEnterRecord::arg0EA")));
    if (found == by_arguments.end()) continue;
    Frame& frame = *found->second;
    FrameValue lock =
        reference_at(record.address_of(fields_.member("J9MonitorEnterRecord::object")),
                     static_cast<int>(frame.monitors.size()));
    lock.guessed = frame.approximate;
    frame.monitors.push_back({std::move(lock)});
  }
}

void StackReader::add_values(const StackFrame& walked, AddressRange stack, Frame& frame) {
  const MethodRecord& method = *walked.method;
  std::vector<std::string> parameters = parameter_descriptors(method.descriptor);
  if (!method.is_static) parameters.insert(parameters.begin(), "L" + method.class_name + ";");
  const auto count =
      static_cast<int>(std::min<std::uint64_t>(method.local_slots, walked.locals.size() / kWord));
  const auto place_of = [&](int slot) { return walked.locals.end - (slot + 1) * kWord; };
  const LiveLocals* live = liveness_.at(method, walked.bci);
  auto parameter = parameters.begin();
  for (int slot = 0; slot < count; ++slot) {
    FrameValue& value = frame.locals.emplace_back(guess_at(place_of(slot), slot));
    std::optional<JavaKind> kind = live != nullptr ? live->at(slot) : std::nullopt;
    const bool is_live_reference = kind == JavaKind::reference;
    if (parameter != parameters.end()) {
      if (slot == 0 && !method.is_static) value.name = "this";
      value.type = type_of_descriptor(*parameter);
      // javac gives a parameter's slot to no other variable.
      kind = kind_of_descriptor(*parameter++);
    }
    if (!kind) continue;
    if (value.type.empty() && kind != JavaKind::reference) value.type = name_of(*kind);
    // A long or double lies wholly in its second slot.
    if (kind == JavaKind::int64 || kind == JavaKind::float64) value.address = place_of(++slot);
    if (kind != JavaKind::reference) value.referent = {};
    value.value = vm_.read_static(value.address, *kind);
    // Compiled code may have passed an object that it allocated on its stack.
    value.guessed =
        frame.approximate || (kind == JavaKind::reference &&
                              (!is_live_reference || stack.contains(value.value->address())));
  }
  const std::uint64_t operands =
      method.is_native ? 0 : std::min(walked.operands.size() / kWord, StackLimits::kValues);
  for (std::uint64_t slot = 0; slot < operands; ++slot)
    frame.stack.push_back(
        guess_at(walked.operands.end - (slot + 1) * kWord, static_cast<int>(slot)));
}

WalkedStack StackReader::read(const StackState& state, bool may_be_stale, JavaThread& thread,
                              Findings& damage) {
  WalkedStack stack{state, {}, thread.frames.size()};
  damage.attempt(
      "the rest of its stack",
      [&] {
        try {
          walker_.walk(state, stack.frames);
        } catch (const CompiledFrames& compiled) {
          thread.broken_because = compiled.what();
          stack.has_compiled_frames = true;
          throw;
        } catch (const Error& error) {
          thread.broken_because =
              may_be_stale ? "it was running, and the VM's record of its stack is out of date"
                           : error.what();
          if (!may_be_stale) throw;
          throw MissingMemory(state.sp, thread.broken_because);
        }
      },
      FindingKind::broken_stack);
  for (const StackFrame& walked : stack.frames) {
    if (!walked.method) continue;
    Frame& frame = thread.frames.emplace_back(java_frame(walked.method, walked.bci));
    frame.approximate = may_be_stale;
  }
  damage.attempt("its locks", [&] { add_entered_locks(stack, thread); });
  std::size_t index = stack.first_index;
  for (const StackFrame& walked : stack.frames) {
    if (!walked.method) continue;
    Frame& frame = thread.frames[index++];
    damage.attempt("a frame's values", [&] {
      add_method_lock(walked, frame);
      if (options_.with_values) add_values(walked, state.stack, frame);
    });
  }
  return stack;
}

}  // namespace vmcore::openj9
