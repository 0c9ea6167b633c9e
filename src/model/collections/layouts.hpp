#pragma once

#include "model/collections/store.hpp"

namespace vmcore {
namespace collections {

/// Elements that lie side by side in an array, going on at its start when they reach its end.
struct Run {
  std::optional<Object> array;
  std::uint64_t first = 0;
  std::uint64_t size = 0;
};

}  // namespace collections

/// How a class keeps its items: in a run, in what `items` walks, or else in another collection.
struct Collection::Layout {
  std::string_view name;  ///< after "java.util."
  CollectionKind kind = CollectionKind::list;
  /// The layout applies only if the class has this field. In a wrapper it holds the other
  /// collection.
  std::string_view field;

  collections::Run (*run)(const collections::Store&, std::string_view field) = nullptr;
  CollectionItems (*items)(const collections::Store&) = nullptr;
  /// Null if the items have to be counted.
  std::uint64_t (*size)(const collections::Store&) = nullptr;
  Part part = Part::whole;  ///< what a wrapper shows of a map

  bool is_wrapper() const { return run == nullptr && items == nullptr; }
};

namespace collections {

/// The layout of exactly this class, if it has one.
const Collection::Layout* layout_of(const Runtime& runtime, const JavaClass& java_class);

// In arrays and fields.
CollectionItems no_items(const Store& store);
CollectionItems single_element(const Store& store);
CollectionItems single_entry(const Store& store);
CollectionItems copied_elements(const Store& store);
CollectionItems one_or_two_elements(const Store& store);
CollectionItems probed_elements(const Store& store);
CollectionItems probed_entries(const Store& store);
CollectionItems enum_entries(const Store& store);
CollectionItems enum_elements(const Store& store);

// In linked nodes.
CollectionItems linked_elements(const Store& store);
CollectionItems queued_elements(const Store& store);
CollectionItems concurrent_deque_elements(const Store& store);
CollectionItems linked_entries(const Store& store);
CollectionItems skip_list_entries(const Store& store);
CollectionItems tree_entries(const Store& store);

// In the bins of a hash table.
CollectionItems hash_map_entries(const Store& store);
CollectionItems hashtable_entries(const Store& store);
CollectionItems weak_entries(const Store& store);
CollectionItems concurrent_entries(const Store& store);

}  // namespace collections
}  // namespace vmcore
