#include "hotspot/frames/compiled_values.hpp"

#include <algorithm>
#include <cctype>

#include "hotspot/frames/oop_maps.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kLocationType = 0xf;
constexpr std::uint64_t kLocationInRegister = 0x10;
constexpr unsigned kLocationOffsetShift = 5;

std::string register_name(const FrameContext& context, std::uint64_t number) {
  constexpr std::uint64_t kLongestName = 16;
  const AddressSpace& memory = context.memory();
  std::string name =
      memory.c_string(memory.pointer(context.layout.register_names + number * kWord), kLongestName);
  std::ranges::transform(name, name.begin(), [](unsigned char each) { return std::tolower(each); });
  return name;
}

}  // namespace

CompiledValues::CompiledValues(const FrameContext& context, DebugInfo& debug_info)
    : context_(context), debug_info_(debug_info) {
  debug_info_.values(context.frame.pc_desc->objects);
}

std::optional<JavaKind> CompiledValues::stored_kind(ScopeValue value) const {
  using Kind = ScopeValue::Kind;
  if (value.kind == Kind::int32) return JavaKind::int32;
  if (value.kind == Kind::int64) return JavaKind::int64;
  if (value.kind == Kind::float64) return JavaKind::float64;
  if (value.kind == Kind::marker) return std::nullopt;
  if (value.kind != Kind::location) return JavaKind::reference;
  const ValueLayout& layout = context_.layout;
  const std::uint64_t type = value.bits & kLocationType;
  if (type == layout.dead) return std::nullopt;
  if (type == layout.wide_reference || type == layout.narrow_reference) return JavaKind::reference;
  if (type == layout.int64) return JavaKind::int64;
  return type == layout.float64 ? JavaKind::float64 : JavaKind::int32;
}

std::vector<CompiledValues::Item> CompiledValues::items(const std::vector<ScopeValue>& list) const {
  std::vector<Item> found;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const int slot = static_cast<int>(i);
    if (i + 1 < list.size() &&
        takes_two_slots(stored_kind(list[i + 1]).value_or(JavaKind::int32))) {
      ++i;
    }
    found.push_back({list[i], slot, stored_kind(list[i])});
  }
  return found;
}

bool CompiledValues::fits(const Item& item, JavaKind declared) {
  return !item.kind || (takes_two_slots(*item.kind) == takes_two_slots(declared) &&
                        (item.kind == JavaKind::reference) == (declared == JavaKind::reference));
}

std::vector<FrameMonitor> CompiledValues::monitors(const Scope& scope) {
  std::vector<FrameMonitor> found;
  for (const ScopeMonitor& each : debug_info_.monitors(scope.monitors)) {
    const Item item{each.owner, static_cast<int>(found.size()), stored_kind(each.owner)};
    FrameMonitor& monitor = found.emplace_back();
    read_root(monitor.owner, item, std::nullopt);
    monitor.owner.eliminated = each.eliminated;
    if (each.eliminated) monitor.state = MonitorState::eliminated;
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<FrameValue> CompiledValues::locals(const Scope& scope, const MethodRecord& method) {
  const std::vector<const LocalVariable*> variables =
      context_.walker.methods().variables_at(method, std::max(scope.bci, 0));
  std::vector<FrameValue> found;
  for (const Item& item : items(debug_info_.values(scope.locals))) {
    const auto slot = static_cast<std::size_t>(item.slot);
    const LocalVariable* variable = slot < variables.size() ? variables[slot] : nullptr;
    if (variable != nullptr && fits(item, variable->kind)) {
      read_root(found.emplace_back(FrameValue{variable->name, variable->type}), item,
                variable->kind);
    } else if (item.kind) {
      read_root(found.emplace_back(), item, std::nullopt);
    }
  }
  return found;
}

std::vector<FrameValue> CompiledValues::operands(const Scope& scope) {
  std::vector<FrameValue> found;
  for (const Item& item : items(debug_info_.values(scope.operands))) {
    read_root(found.emplace_back(), item, std::nullopt);
  }
  return found;
}

void CompiledValues::read_root(FrameValue& value, const Item& item,
                               std::optional<JavaKind> declared) {
  expanded_.clear();
  value.slot = item.slot;
  read(value, item, declared, 0);
}

void CompiledValues::read(FrameValue& value, const Item& item, std::optional<JavaKind> declared,
                          unsigned depth) {
  if (++values_read_ > StackLimits::kValues || depth > StackLimits::kVirtualObjectDepth) {
    const Address sp = context_.frame.sp;
    throw CorruptData(sp,
                      fmt::format("the values of the frame at {} are too many or too deep", sp));
  }
  if (!item.kind) return;
  const JavaKind kind = declared.value_or(*item.kind);
  if (value.type.empty()) value.type = name_of(kind);
  // Only a declared type tells an int from a float.
  if (!declared && kind == JavaKind::int32) value.guessed = true;

  const std::uint64_t bits = item.value.bits;
  if (item.value.kind == ScopeValue::Kind::location) {
    read_location(value, bits, kind);
  } else if (item.value.kind == ScopeValue::Kind::object) {
    read_virtual_object(value, bits, depth + 1);
  } else if (item.value.kind == ScopeValue::Kind::reference) {
    value.location = ValueLocation::constant;
    if (bits != 0) value.address = context_.frame.blob->oops + (bits - 1) * kWord;
    const std::uint64_t stored =
        bits != 0 ? context_.memory().read<std::uint64_t>(value.address) : 0;
    context_.set_reference(value, context_.references.from_code(stored));
  } else {
    value.location = ValueLocation::constant;
    context_.set(value, kind, bits);
  }
}

void CompiledValues::read_location(FrameValue& value, std::uint64_t location, JavaKind kind) const {
  const PhysicalFrame& frame = context_.frame;
  const bool narrow = (location & kLocationType) == context_.layout.narrow_reference;
  const std::uint64_t number = location >> kLocationOffsetShift;
  if ((location & kLocationInRegister) == 0) {
    value.location = ValueLocation::stack_slot;
    value.address = frame.unextended_sp + number * kStackSlotBytes;
  } else {
    value.location = ValueLocation::in_register;
    value.register_name = register_name(context_, number);
    const PhysicalFrame* callee = context_.callee;
    if (number == context_.walker.layout().fp_vm_register) {
      // A callee that was caught half built may not have saved it yet.
      if (callee != nullptr && callee->approximate) value.guessed = true;
      value.address = frame.saved_fp;
      context_.set(value, kind, frame.fp.value(), narrow);
      return;
    }
    if (callee == nullptr || callee->type != FrameType::stub) return;
    value.address = find_saved_register(context_.walker, *callee, number);
    if (!value.address) return;
  }
  context_.set(value, kind, context_.memory().read<std::uint64_t>(value.address), narrow);
}

}  // namespace vmcore::hotspot
