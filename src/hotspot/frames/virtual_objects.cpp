// The part of CompiledValues that rebuilds the objects which escape analysis never allocated.

#include <algorithm>

#include "hotspot/frames/compiled_values.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

/// C2 can describe two neighbouring int fields as one long.
bool is_int_pair(const std::vector<const JavaField*>& fields, std::size_t index,
                 std::optional<JavaKind> stored) {
  return stored && takes_two_slots(*stored) && size_of(fields[index]->kind) == 4 &&
         index + 1 < fields.size() && fields[index + 1]->kind == JavaKind::int32;
}

}  // namespace

void CompiledValues::read_virtual_object(FrameValue& value, std::uint64_t id, unsigned depth) {
  const ScopeObject& object = debug_info_.object(id);
  if (object.is_merge) {
    read_merge(value, object, depth);
    return;
  }
  FrameValue mirror;
  read(mirror, {object.mirror, 0, stored_kind(object.mirror)}, std::nullopt, depth);
  value.location = ValueLocation::virtual_object;
  value.object_id = static_cast<std::uint32_t>(id);
  value.referent.java_class = mirror.referent.mirrored;
  if (mirror.referent.mirrored == nullptr && !mirror.guessed) {
    throw CorruptData(
        mirror.address,
        fmt::format("a scalar-replaced object of the frame at {} has no class", context_.frame.sp));
  }
  if (mirror.referent.mirrored != nullptr && expanded_.insert(id).second) {
    value.fields = read_members(*mirror.referent.mirrored, items(object.fields), depth);
  }
}

void CompiledValues::read_merge(FrameValue& value, const ScopeObject& merge, unsigned depth) {
  FrameValue selector;
  read(selector, {merge.selector, 0, stored_kind(merge.selector)}, std::nullopt, depth);
  if (!selector.value) return;
  const std::int64_t index = selector.value->integer();
  if (index < -1 || index >= std::ssize(merge.candidates)) {
    throw CorruptData(selector.address,
                      fmt::format("the frame at {} selects scalar-replaced object {} of only {}",
                                  context_.frame.sp, index, merge.candidates.size()));
  }
  const ScopeValue chosen = index == -1 ? merge.allocated : merge.candidates[index];
  read(value, {chosen, 0, stored_kind(chosen)}, std::nullopt, depth);
}

/// The stream names no field. It lists them by offset or as declared, which only their kinds can
/// confirm. Empty if neither order fits.
std::vector<const JavaField*> CompiledValues::fields_in_stream_order(
    const JavaClass& java_class, const std::vector<Item>& stored) const {
  std::vector<const JavaField*> first = instance_fields(context_.walker.vm(), java_class);
  std::erase_if(first, [](const JavaField* field) { return field->injected; });
  std::vector<const JavaField*> second = first;
  std::ranges::sort(context_.walker.formats().virtual_fields_in_declared_order ? second : first, {},
                    &JavaField::offset);
  const auto all_fit = [&](const std::vector<const JavaField*>& fields) {
    std::size_t next = 0;
    for (const Item& item : stored) {
      if (next >= fields.size()) return false;
      const bool is_pair = is_int_pair(fields, next, item.kind);
      if (!is_pair && !fits(item, fields[next]->kind)) return false;
      next += is_pair ? 2 : 1;
    }
    return next == fields.size();
  };
  if (all_fit(first)) return first;
  return all_fit(second) ? second : std::vector<const JavaField*>();
}

std::vector<FrameValue> CompiledValues::read_members(const JavaClass& java_class,
                                                     const std::vector<Item>& stored,
                                                     unsigned depth) {
  const std::vector<const JavaField*> fields = fields_in_stream_order(java_class, stored);
  std::vector<FrameValue> members;
  for (const Item& item : stored) {
    const std::size_t index = members.size();
    FrameValue member{.slot = static_cast<int>(index)};
    if (java_class.is_array && fits(item, java_class.element_kind)) {
      member.name = fmt::format("[{}]", index);
      member.type = type_of_descriptor(std::string_view(java_class.name).substr(1));
      read(member, item, java_class.element_kind, depth);
    } else if (fields.empty()) {
      member.guessed = true;
      read(member, item, std::nullopt, depth);
    } else if (is_int_pair(fields, index, item.kind)) {
      read(member, item, JavaKind::int64, depth);
      for (const std::size_t half : {0, 1}) {
        const JavaField& field = *fields[index + half];
        FrameValue& part = members.emplace_back(member);
        part.name = field.name;
        part.type = field.type;
        part.slot += static_cast<int>(half);
        if (member.value) context_.set(part, field.kind, member.value->bits >> (32 * half));
      }
      continue;
    } else {
      member.name = fields[index]->name;
      member.type = fields[index]->type;
      read(member, item, fields[index]->kind, depth);
    }
    members.push_back(std::move(member));
  }
  return members;
}

}  // namespace vmcore::hotspot
