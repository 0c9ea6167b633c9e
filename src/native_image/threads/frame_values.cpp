#include "native_image/threads/frame_values.hpp"

#include <algorithm>

#include "native_image/code/code_info.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::native_image {
namespace {

/// Nothing for void and illegal.
std::optional<JavaKind> kind_of(const ValueInfo& info) {
  using enum JavaKind;
  constexpr std::array kByOrdinal{boolean, int8,  int16,   char16,   int32,
                                  float32, int64, float64, reference};
  if (info.kind == ValueInfo::kEliminatedMonitor) return reference;
  return info.kind < kByOrdinal.size() ? std::optional(kByOrdinal.at(info.kind)) : std::nullopt;
}

class ValueReader {
 public:
  ValueReader(const Vm& vm, const FrameRecord& record, Address thread, Address sp)
      : vm_(vm), record_(record), thread_(thread), sp_(sp) {}

  FrameValue read(const ValueInfo& info, std::uint64_t slot) {
    left_ -= checked_count(1, left_, sp_, "the number of a frame's values");
    const std::optional<JavaKind> kind = kind_of(info);
    FrameValue value;
    if (kind && info.type == ValueInfo::Type::virtual_object) {
      value = virtual_object(info.data);
    } else if (kind && info.type != ValueInfo::Type::illegal) {
      value = stored_value(info, *kind);
    }
    value.slot = static_cast<int>(slot);
    value.eliminated = info.kind == ValueInfo::kEliminatedMonitor;
    if (kind && value.location != ValueLocation::optimized_out) value.type = name_of(*kind);
    return value;
  }

 private:
  FrameValue stored_value(const ValueInfo& info, JavaKind kind) const {
    using enum ValueInfo::Type;
    const bool is_in_memory = info.type == stack_slot || info.type == saved_register;
    const Address slot = is_in_memory ? sp_ + static_cast<std::uint64_t>(info.data) : Address();
    std::uint64_t bits = info.data;
    if (is_in_memory) bits = vm_.memory().integer(slot, size_of(kind), false);
    if (info.type == reserved_register) bits = reserved_value(info.data).value();
    FrameValue value{.address = slot, .value = Value{kind, bits}};
    if (kind == JavaKind::reference) {
      Address object(bits);
      if (info.type == constant) object = vm_.code().constant(info.data);
      if (is_in_memory && info.is_compressed) object = vm_.image().decode(bits);
      value = reference_value(vm_, object != vm_.image().base ? object : Address(), slot);
      value.compressed = is_in_memory && info.is_compressed;
    }
    value.location = info.type == stack_slot ? ValueLocation::stack_slot
                     : info.type == constant || info.type == default_constant
                         ? ValueLocation::constant
                         : ValueLocation::in_register;
    return value;
  }

  /// By the compiler's numbers on x86-64 and aarch64. The other such register holds the heap base.
  Address reserved_value(std::int64_t number) const {
    constexpr std::array kThreadRegisters{15, 28};
    return std::ranges::count(kThreadRegisters, number) != 0 ? thread_ : vm_.image().base;
  }

  FrameValue virtual_object(std::int64_t id) {
    std::span<const ValueInfo> parts;
    if (id >= 0 && id < std::ssize(record_.virtual_objects)) parts = record_.virtual_objects[id];
    const JavaClass* type =
        parts.empty() ? nullptr
                      : vm_.classes().at(stored_value(parts.front(), JavaKind::reference).object());
    if (type == nullptr || (type->is_array && parts.size() < 2) ||
        open_objects_.size() == StackLimits::kVirtualObjectDepth)
      throw CorruptData(sp_, fmt::format("virtual object {} of a frame is not valid", id));
    FrameValue object{.location = ValueLocation::virtual_object,
                      .referent = {type},
                      .object_id = static_cast<std::uint32_t>(id)};
    if (std::ranges::count(open_objects_, id) != 0) return object;
    open_objects_.push_back(id);
    const std::vector<const JavaField*> fields = instance_fields(vm_, *type);
    std::uint64_t offset = type->is_array ? 0 : vm_.image().first_field();
    for (const ValueInfo& part : parts.subspan(type->is_array ? 2 : 1)) {
      const auto field = std::ranges::find(fields, offset, &JavaField::offset);
      // The rest of an instance's values fill the gaps between its fields.
      if (type->is_array) {
        object.fields.push_back(read(part, offset / type->element_bytes));
      } else if (field != fields.end()) {
        object.fields.push_back(read(part, object.fields.size()));
        object.fields.back().name = (*field)->name;
      }
      offset += size_of(kind_of(part).value_or(JavaKind::int8));
    }
    open_objects_.pop_back();
    return object;
  }

  const Vm& vm_;
  const FrameRecord& record_;
  Address thread_;
  Address sp_;
  std::vector<std::int64_t> open_objects_;
  std::uint64_t left_ = StackLimits::kValues;
};

}  // namespace

FrameValue reference_value(const Vm& vm, Address object, Address slot) {
  object = vm.resolve(object, slot);
  const JavaClass* type = vm.class_at(object);
  return {.type = "reference",
          .location = ValueLocation::stack_slot,
          .address = slot,
          .value = Value{JavaKind::reference, object.value()},
          .referent = {type, type != nullptr ? mirrored_class(vm, object, *type) : nullptr}};
}

void add_recorded_values(const Vm& vm, const FrameRecord& record, Address thread,
                         std::span<Frame> frames) {
  ValueReader reader(vm, record, thread, frames.front().sp);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const RecordedFrame& recorded = record.frames[i];
    std::size_t next = 0;
    const auto read_next = [&](std::uint64_t slot) {
      return reader.read(next < recorded.values.size() ? recorded.values[next++] : ValueInfo(),
                         slot);
    };
    Frame& frame = frames[i];
    while (frame.locals.size() < recorded.locals)
      frame.locals.push_back(read_next(frame.locals.size()));
    while (frame.stack.size() < recorded.operands)
      frame.stack.push_back(read_next(frame.stack.size()));
    for (std::uint64_t lock = 0; lock < recorded.locks; ++lock) {
      FrameValue owner = read_next(lock);
      const MonitorState state = owner.eliminated ? MonitorState::eliminated : MonitorState::locked;
      frame.monitors.push_back({std::move(owner), state});
    }
    std::ranges::reverse(frame.monitors);
  }
}

}  // namespace vmcore::native_image
