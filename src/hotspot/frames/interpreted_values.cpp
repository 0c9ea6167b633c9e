#include "hotspot/frames/interpreted_values.hpp"

#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

FrameValue stack_slot(std::uint64_t slot, Address address) {
  return {
      .slot = static_cast<int>(slot), .location = ValueLocation::stack_slot, .address = address};
}

/// The interpreter's slots carry no tags.
void guess_kind(const FrameContext& context, FrameValue& value) {
  const auto stored = context.memory().read<std::uint64_t>(value.address);
  FrameValue as_reference = value;
  // Looking a plain number up in ZGC's forwarding tables may fail, which only shows that it is no
  // reference.
  Findings ignored;
  ignored.attempt("a slot", [&] { context.set(as_reference, JavaKind::reference, stored); });
  if (as_reference.referent.java_class != nullptr) {
    value = std::move(as_reference);
  } else {
    context.set(value, stored <= UINT32_MAX ? JavaKind::int32 : JavaKind::int64, stored);
  }
  value.guessed = true;
}

AddressRange monitor_area(const FrameContext& context) {
  const AddressRange area = context.walker.interpreted(context.frame.fp).monitors();
  const std::uint64_t bytes = area.end - area.begin;
  if (bytes % context.layout.monitor_bytes != 0 ||
      bytes / context.layout.monitor_bytes > StackLimits::kMonitors) {
    throw CorruptData(area.end, fmt::format("the monitors of the frame at {} cannot start at {}",
                                            context.frame.fp, area.begin));
  }
  return area;
}

}  // namespace

std::vector<FrameMonitor> read_interpreted_monitors(const FrameContext& context) {
  const AddressRange area = monitor_area(context);
  std::vector<FrameMonitor> monitors;
  for (Address entry = area.begin; entry < area.end; entry += context.layout.monitor_bytes) {
    FrameValue owner = stack_slot((area.end - entry) / context.layout.monitor_bytes - 1,
                                  entry + context.layout.monitor_object.offset);
    owner.guessed = context.frame.approximate;
    context.set(owner, JavaKind::reference, context.memory().read<std::uint64_t>(owner.address));
    if (owner.object()) monitors.push_back({std::move(owner)});
  }
  return monitors;
}

std::vector<FrameValue> read_interpreted_locals(const FrameContext& context) {
  const PhysicalFrame& frame = context.frame;
  const Address first = context.walker.interpreted(frame.fp).locals();
  const AddressRange room{word_at(frame.fp, context.walker.layout().caller_sp), first + kWord};
  if (frame.method->max_locals > room.size() / kWord) {
    throw CorruptData(frame.fp, fmt::format("the frame at {} has no room for {} locals below {}",
                                            frame.fp, frame.method->max_locals, first));
  }
  const std::vector<const LocalVariable*> variables =
      context.walker.methods().variables_at(*frame.method, frame.bci);
  std::vector<FrameValue> locals;
  for (std::size_t slot = 0; slot < variables.size(); ++slot) {
    FrameValue& value = locals.emplace_back(stack_slot(slot, first - slot * kWord));
    const LocalVariable* variable = variables[slot];
    if (variable == nullptr) {
      guess_kind(context, value);
      continue;
    }
    value.name = variable->name;
    value.type = variable->type;
    value.guessed = frame.approximate || (!variable->declared && !frame.method->is_native);
    // A long or double lies wholly in its second slot.
    if (takes_two_slots(variable->kind)) value.address = first - ++slot * kWord;
    context.set(value, variable->kind, context.memory().read<std::uint64_t>(value.address));
  }
  return locals;
}

std::vector<FrameValue> read_interpreted_operands(const FrameContext& context) {
  const PhysicalFrame& frame = context.frame;
  if (frame.method->is_native || frame.approximate) return {};
  AddressRange operands{context.walker.interpreted(frame.fp).last_sp(),
                        monitor_area(context).begin};
  if (!operands.begin) {
    operands.begin = frame.sp;
  } else if (context.callee != nullptr && context.callee->method != nullptr) {
    operands.begin += kWord * context.callee->method->parameter_slots;
  }
  const std::uint64_t count =
      std::min<std::uint64_t>(operands.size() / kWord, frame.method->max_stack);
  std::vector<FrameValue> values;
  for (std::uint64_t slot = 0; slot < count; ++slot) {
    guess_kind(context, values.emplace_back(stack_slot(slot, operands.end - (slot + 1) * kWord)));
  }
  return values;
}

}  // namespace vmcore::hotspot
