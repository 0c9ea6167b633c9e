#include "vmcore/analysis/inspect.hpp"

#include <algorithm>

#include "vmcore/analysis/whatis.hpp"

namespace vmcore {
namespace {

/// The walk decides, since a stale header can lie in free space or inside an array.
Object object_starting_at(const Runtime& runtime, Address address, Findings& findings) {
  Findings on_the_way;
  const std::optional<HeapObject> found = runtime.heap().object_containing(address, on_the_way);
  if (found && found->address == address) {
    if (runtime.gc().is_in_gc_pause()) findings.add_all(on_the_way);
    return {runtime, address};
  }
  if (!found && !on_the_way.complete()) {
    findings.add_all(on_the_way);
    return {runtime, address};
  }
  throw UsageError(FindingKind::not_an_object,
                   fmt::format("no object starts at {}: it is {}", address,
                               whatis(runtime, address, on_the_way).description));
}

CollectionDetail describe_collection(const Collection& collection, const Describer& describer,
                                     Findings& findings) {
  CollectionDetail detail{collection.kind()};
  findings.attempt("the collection's size", [&] { detail.size = collection.size(); });
  detail.for_each = [collection, describer, &findings](std::uint64_t most, const auto& show) {
    const auto described = [&](std::uint64_t index, Address object) {
      return describer.value(fmt::format("[{}]", index), "java.lang.Object",
                             {JavaKind::reference, object.value()});
    };
    CollectionItems next;
    findings.attempt("the collection's items", [&] { next = collection.items(); });
    for (std::uint64_t index = 0; next && index < most; ++index) {
      std::optional<CollectionItem> item;
      if (!findings.attempt("the collection's items", [&] { item = next(); })) continue;
      if (!item) break;
      const bool has_key = collection.kind() == CollectionKind::map;
      show({has_key ? std::optional(described(index, item->key)) : std::nullopt,
            described(index, item->value)});
    }
  };
  return detail;
}

/// Whether an object's readable value leaves something out: the inside of what a holder holds, or
/// the fields that an application's subclass adds.
bool has_more_than_display(const Runtime& runtime, const JavaClass& type, Findings& findings) {
  if (type.is_subclass_of("java.util.concurrent.atomic.AtomicReference") ||
      type.name == "java.util.Optional")
    return true;
  const auto is_of_jdk = [](const std::string& name) {
    return name.starts_with("java.") || name.starts_with("jdk.") || name.starts_with("sun.");
  };
  bool adds_fields = false;
  findings.attempt(fmt::format("the fields of class {}", type.name), [&] {
    for (const JavaClass* each = &type;
         each != nullptr && !each->is_array && !is_of_jdk(each->name); each = each->super) {
      adds_fields |= !std::ranges::all_of(runtime.class_reader().declared_fields(*each),
                                          &JavaField::is_static);
    }
  });
  return adds_fields;
}

ObjectDetail describe_object(const Object& object, Findings& findings) {
  const Runtime& runtime = object.runtime();
  const JavaClass& type = object.java_class();
  const Describer describer(runtime, findings);
  ObjectDetail detail{object};
  findings.attempt(fmt::format("the fields of class {}", type.name), [&] {
    for (const JavaField* field : instance_fields(runtime, type)) {
      if (field->injected) continue;
      detail.fields.push_back(
          describer.read(field->name, field->type, [&] { return object.field(*field); }));
      detail.fields.back().inferred = field->inferred;
    }
  });
  findings.attempt("the object's content", [&] {
    if (type.name == "java.lang.String") detail.text = StringReader(runtime).text(object);
    detail.represents = mirrored_class(runtime, object.address(), type);
    detail.boxed = unbox(object);
    if (const std::optional<Collection> collection = Collection::of(object)) {
      detail.collection = describe_collection(*collection, describer, findings);
    }
  });
  if (type.is_array) {
    // A filler array is named as if it held references.
    std::string element_type = type.element_kind == JavaKind::reference
                                   ? type.name.substr(1)
                                   : std::string(name_of(type.element_kind));
    if (element_type.starts_with('L'))
      element_type = element_type.substr(1, element_type.size() - 2);
    detail.element = [describer, object, element_type](std::uint32_t index) {
      return describer.read(fmt::format("[{}]", index), element_type,
                            [&] { return object.element(index); });
    };
  }
  if (!detail.text && !detail.boxed && detail.represents == nullptr)
    detail.display = try_display(object);
  detail.open = [&runtime, &findings](const NamedValue& value) -> std::optional<ObjectDetail> {
    const Referent& target = value.referent;
    if (!value.value || target.java_class == nullptr || target.text || target.boxed ||
        (target.display && !has_more_than_display(runtime, *target.java_class, findings)))
      return std::nullopt;
    return describe_object({runtime, value.value->address()}, findings);
  };
  return detail;
}

}  // namespace

ObjectDetail inspect(const Runtime& runtime, Address address, Findings& findings) {
  return describe_object(object_starting_at(runtime, runtime.heap().copy_of(address), findings),
                         findings);
}

}  // namespace vmcore
