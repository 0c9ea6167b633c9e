#include <algorithm>
#include <unordered_set>

#include "native_image/fields/heap_dump_metadata.hpp"
#include "native_image/fields/sources.hpp"
#include "native_image/threads/thread_list.hpp"

namespace vmcore::native_image {
namespace {

/// The one number of a hub that is small, and that no two classes share. Empty if there is none.
std::vector<std::uint32_t> probe_type_ids(const Vm& vm, const HeapDumpMetadata& metadata) {
  const Image& image = vm.image();
  const JavaClass* string = vm.classes().at(image.string_hub);
  for (std::uint32_t offset = kWord;
       string != nullptr && offset < image.layout_of(image.class_hub).fixed_bytes(); offset += 4) {
    std::vector<std::uint32_t> ids;
    std::unordered_set<std::uint32_t> seen;
    for (const JavaClass& each : vm.classes()) {
      const auto id = static_cast<std::uint32_t>(image.word(each.address + offset));
      if (id > metadata.highest_type_id || !seen.insert(id).second) break;
      ids.push_back(id);
    }
    if (ids.size() != vm.classes().size()) continue;
    const auto own = metadata.fields.find(ids[string->id]);
    if (own != metadata.fields.end() &&
        std::ranges::count(own->second, "value", &JavaField::name) != 0)
      return ids;
  }
  return {};
}

/// Only code refers to the Object[] of statics. It is a little longer than the metadata says, which
/// leaves out those of interfaces. Null unless just one array is like that.
Address find_reference_statics(const Vm& vm, const HeapDumpMetadata& metadata) {
  std::uint64_t needed = 0;
  for (const auto& [id, fields] : metadata.fields) {
    for (const JavaField& field : fields) {
      if (field.is_static && field.kind == JavaKind::reference)
        needed = std::max(needed, field.offset + kWord);
    }
  }
  std::vector<Address> arrays = vm.hubs().instances_of("[Ljava.lang.Object;");
  std::erase_if(arrays, [&](Address array) {
    const Segment* segment = vm.memory().segment_at(array);
    return segment == nullptr || !segment->writable || vm.class_at(array) == nullptr ||
           vm.class_at(array)->name.starts_with("[[") ||
           vm.image().size_of(array) - needed > needed / 8;
  });
  arrays = vm.image_heap().without_referrers(std::move(arrays));
  return arrays.size() == 1 ? arrays.front() : Address();
}

class RecordedFields {
 public:
  RecordedFields(const Vm& vm, const HeapDumpMetadata& metadata)
      : vm_(vm), reference_statics_(find_reference_statics(vm, metadata)) {
    Findings().attempt("the statics",
                       [&] { primitive_statics_ = vm.thread_list().primitive_statics(); });
  }

  /// Leaves out the statics whose array is not known, and what the collector treats apart.
  std::vector<JavaField> checked(const JavaClass& type, std::vector<JavaField> fields) const {
    const std::vector<std::uint32_t> references = vm_.maps().references_of(type);
    std::erase_if(fields, [&](const JavaField& field) {
      const std::uint64_t end = std::uint64_t{field.offset} + size_of(field.kind);
      if (field.is_static) return end > vm_.image().size_of(statics_for(field));
      const bool is_referent = type.name == "java.lang.ref.Reference" && field.name == "referent";
      return end > type.fixed_bytes ||
             (!is_referent && (field.kind == JavaKind::reference) !=
                                  std::ranges::binary_search(references, field.offset));
    });
    for (JavaField& field : fields) {
      if (field.is_static) field.offset += statics_for(field) - type.statics_base;
    }
    return fields;
  }

 private:
  Address statics_for(const JavaField& field) const {
    return field.kind == JavaKind::reference ? reference_statics_ : primitive_statics_;
  }

  const Vm& vm_;
  Address reference_statics_;
  Address primitive_statics_;
};

}  // namespace

std::optional<KnownFields> fields_in_heap_dump_metadata(const Vm& vm) {
  for (const Address array : vm.image_heap().large_byte_arrays()) {
    std::optional<HeapDumpMetadata> metadata;
    Findings().attempt("an array", [&] {
      metadata = decode_heap_dump_metadata(vm.image().elements_of(array).bytes());
    });
    const std::vector<std::uint32_t> ids =
        metadata ? probe_type_ids(vm, *metadata) : std::vector<std::uint32_t>();
    if (!metadata || ids.empty()) continue;
    const RecordedFields recorded(vm, *metadata);
    KnownFields known(ids.size());
    for (const JavaClass& type : vm.classes()) {
      Findings().attempt("a class", [&] {
        known[type.id] = recorded.checked(type, std::move(metadata->fields[ids[type.id]]));
      });
    }
    return known;
  }
  return std::nullopt;
}

}  // namespace vmcore::native_image
