#include "model/collections/layouts.hpp"

namespace vmcore::collections {
namespace {

using MaybeItem = std::optional<CollectionItem>;

/// `item_at(index)` gives nothing for an empty place.
template <class ItemAt>
CollectionItems by_index(std::uint32_t places, ItemAt item_at) {
  return [places, item_at, index = std::uint32_t{0}]() mutable -> MaybeItem {
    while (index < places) {
      if (const MaybeItem item = item_at(index++)) return item;
    }
    return std::nullopt;
  };
}

CollectionItems repeated(std::uint32_t times, CollectionItem item) {
  return by_index(times, [item](std::uint32_t) -> MaybeItem { return item; });
}

Address unmasked(Address stored, Address placeholder) {
  return stored == placeholder ? Address() : stored;
}

/// List.of and Set.of mark an unused place with null, or in later releases with a plain Object.
bool is_unused(const Runtime& runtime, Address element) {
  if (!element) return true;
  if (Object(runtime, element).java_class().super != nullptr) return false;
  const JavaClass* holder = runtime.classes().boot_class("java.util.ImmutableCollections");
  return holder != nullptr &&
         static_value(runtime, *holder, "EMPTY").value_or(Value{}).address() == element;
}

}  // namespace

CollectionItems no_items(const Store& /*store*/) {
  return repeated(0, {});
}

CollectionItems single_element(const Store& store) {
  return repeated(1, {.value = store.field("element").address()});
}

CollectionItems single_entry(const Store& store) {
  const bool numbered = store.object().has_field("k0");
  return repeated(1, {store.field(numbered ? "k0" : "k").address(),
                      store.field(numbered ? "v0" : "v").address()});
}

CollectionItems copied_elements(const Store& store) {
  return repeated(store.count("n"), {.value = store.field("element").address()});
}

CollectionItems one_or_two_elements(const Store& store) {
  const Address first = store.field("e0").address();
  const Address second = store.object().has_field("e1") ? store.field("e1").address() : Address();
  return by_index(is_unused(store.runtime(), second) ? 1 : 2,
                  [first, second](std::uint32_t index) -> MaybeItem {
                    return CollectionItem{.value = index == 0 ? first : second};
                  });
}

CollectionItems probed_elements(const Store& store) {
  const std::optional<Object> table = store.array("elements");
  return by_index(length_of(table), [table](std::uint32_t index) {
    const Address element = table->element(index).address();
    return element ? MaybeItem({.value = element}) : std::nullopt;
  });
}

CollectionItems probed_entries(const Store& store) {
  const std::optional<Object> table = store.array("table");
  const Address null_key = store.placeholder("NULL_KEY");
  return by_index(length_of(table) / 2, [table, null_key](std::uint32_t index) -> MaybeItem {
    const Address key = table->element(2 * index).address();
    if (!key) return std::nullopt;
    return CollectionItem{unmasked(key, null_key), table->element((2 * index) + 1).address()};
  });
}

CollectionItems enum_entries(const Store& store) {
  const std::optional<Object> keys = store.array("keyUniverse");
  const std::optional<Object> values = store.array("vals");
  const Address null_value = store.placeholder("NULL");
  return by_index(std::min(length_of(keys), length_of(values)),
                  [keys, values, null_value](std::uint32_t index) -> MaybeItem {
                    const Address value = values->element(index).address();
                    if (!value) return std::nullopt;
                    return CollectionItem{keys->element(index).address(),
                                          unmasked(value, null_value)};
                  });
}

CollectionItems enum_elements(const Store& store) {
  constexpr std::uint32_t kBits = 64;
  const std::optional<Object> universe = store.array("universe");
  // One word of bits, or an array of them for an enum with more constants.
  const Value bits = store.field("elements");
  const std::optional<Object> words =
      bits.kind == JavaKind::reference ? store.follow("elements") : std::nullopt;
  return by_index(length_of(universe), [universe, bits, words](std::uint32_t index) -> MaybeItem {
    const std::uint64_t word = words ? words->element(index / kBits).bits : bits.bits;
    if (((word >> (index % kBits)) & 1) == 0) return std::nullopt;
    return CollectionItem{.value = universe->element(index).address()};
  });
}

}  // namespace vmcore::collections
