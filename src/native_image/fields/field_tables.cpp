#include "native_image/fields/field_tables.hpp"

#include <algorithm>
#include <ranges>

#include "native_image/fields/sources.hpp"

namespace vmcore::native_image {
namespace {

/// Beyond this offset no number is shown.
constexpr std::uint32_t kLastNumberOffset = 1U << 14;
/// Of one instance of every class. The largest programs have a tenth of it.
constexpr std::uint64_t kMostBytesOfAllClasses = 32U << 20;

/// By class, where its subclasses have references of their own. They may use its padding.
std::vector<std::vector<std::uint32_t>> references_of_subclasses(const Vm& vm) {
  std::vector<std::vector<std::uint32_t>> below(vm.classes().size());
  const std::vector<const JavaClass*>& classes = vm.hubs().from_the_top();
  for (const JavaClass* each : classes | std::views::reverse) {
    const JavaClass* super = each->super;
    if (super == nullptr || super->super == nullptr) continue;
    std::vector<std::uint32_t>& own = below[each->id];
    std::vector<std::uint32_t>& above = below[super->id];
    Findings().attempt("a class", [&] {
      std::ranges::copy(vm.maps().references_of(*each), std::back_inserter(above));
    });
    std::ranges::copy(own, std::back_inserter(above));
    std::erase_if(above, [](std::uint32_t offset) { return offset >= kLastNumberOffset; });
    std::ranges::sort(above);
    above.erase(std::ranges::unique(above).begin(), above.end());
  }
  return below;
}

}  // namespace

FieldTables::FieldTables(const Vm& vm)
    : vm_(vm), fields_(vm.classes().size()), is_damaged_(fields_.size()) {
  std::optional<KnownFields> recorded = fields_in_heap_dump_metadata(vm);
  KnownFields known = recorded ? std::move(*recorded) : infer_fields(vm);
  const std::vector<std::vector<std::uint32_t>> below = references_of_subclasses(vm);
  std::uint64_t bytes = 0;
  for (const JavaClass* type : vm.hubs().from_the_top()) {
    if (std::optional<std::vector<JavaField>>& named = known[type->id]) {
      fields_[type->id] = std::move(*named);
      continue;
    }
    if (type->name == "java.lang.Thread")
      Findings().attempt("the threads",
                         [&] { fields_[type->id] = probe_thread_fields(vm, *type); });
    bytes += type->fixed_bytes;
    is_damaged_[type->id] = bytes > kMostBytesOfAllClasses || !Findings().attempt("a class", [&] {
      add_unnamed(*type, below[type->id]);
    });
  }
  Findings().attempt("the properties", [&] { name_system_properties(); });
}

/// Readers of heap dumps need System.props and its map, whatever else has no name.
void FieldTables::name_system_properties() {
  const Address slot = system_properties_slot(vm_);
  const JavaClass* system = vm_.classes().boot_class("java.lang.System");
  if (!slot || system == nullptr || std::ranges::count(of(*system), "props", &JavaField::name) != 0)
    return;
  fields_[system->id].push_back({.name = "props",
                                 .type = "java.util.Properties",
                                 .offset = static_cast<std::uint32_t>(slot - system->statics_base),
                                 .is_static = true,
                                 .inferred = true});
  const Address properties = vm_.reference(slot);
  for (JavaField& field : fields_[vm_.read_header(properties).java_class->id]) {
    const JavaClass* held = field.name.starts_with("at_") && field.kind == JavaKind::reference
                                ? vm_.class_at(vm_.reference(properties + field.offset))
                                : nullptr;
    if (held == nullptr || !held->name.ends_with(".ConcurrentHashMap")) continue;
    field.name = "map";
    field.inferred = true;
  }
}

/// Nothing gives the type of a number, so those are shown as ints.
void FieldTables::add_unnamed(const JavaClass& type, std::span<const std::uint32_t> taken_below) {
  if (type.is_array || type.super == nullptr) return;
  const LayoutWord layout = vm_.hubs().layout_of(type);
  std::vector<bool> is_taken(type.fixed_bytes);
  const auto take = [&](std::uint64_t offset, std::uint64_t bytes) {
    for (; bytes != 0 && offset < is_taken.size(); --bytes) is_taken[offset++] = true;
  };
  for (const JavaClass* owner = &type; owner != nullptr; owner = owner->super) {
    for (const JavaField& field : fields_[owner->id]) {
      if (!field.is_static) take(field.offset, size_of(field.kind));
    }
  }
  std::vector<JavaField>& fields = fields_[type.id];
  for (const std::uint32_t offset : declared_references(vm_, type)) {
    if (offset >= type.fixed_bytes || is_taken[offset]) continue;
    fields.push_back(field_at_offset(offset, JavaKind::reference));
    take(offset, kWord);
  }
  // The monitor follows the fields, and the hash follows them or fills a gap.
  const std::uint32_t monitor = vm_.maps().monitor_of(type);
  const std::uint32_t end =
      std::min({monitor != 0 ? monitor : type.fixed_bytes, type.fixed_bytes, kLastNumberOffset});
  take(vm_.maps().hash_of(type), 4);
  take(0, layout.has_elements() ? kArrayHeaderBytes : vm_.image().first_field());
  for (const std::uint32_t offset : taken_below) take(offset, kWord);
  for (std::uint32_t offset = 0; layout.has_objects() && offset < end; ++offset) {
    if (is_taken[offset]) continue;
    const auto word = is_taken.begin() + offset;
    const bool is_int =
        offset % 4 == 0 && offset + 4 <= end && std::find(word, word + 4, true) == word + 4;
    fields.push_back(field_at_offset(offset, is_int ? JavaKind::int32 : JavaKind::int8));
    take(offset, size_of(fields.back().kind));
  }
  std::ranges::sort(fields, {}, &JavaField::offset);
}

const std::vector<JavaField>& FieldTables::of(const JavaClass& type) const {
  if (!is_damaged_[type.id]) return fields_[type.id];
  vm_.maps().references_of(type);
  throw CorruptData(type.address, fmt::format("the fields of {} are not read, as the sizes or maps "
                                              "of the classes before it are not valid",
                                              type.name));
}

}  // namespace vmcore::native_image
