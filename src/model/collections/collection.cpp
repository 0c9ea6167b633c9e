#include <algorithm>
#include <array>
#include <utility>

#include "model/collections/layouts.hpp"

namespace vmcore {
namespace {

using collections::Run;
using collections::Store;

constexpr unsigned kMostWrappers = 1U << 16;

std::pair<const JavaClass*, const Collection::Layout*> known_ancestor(const Runtime& runtime,
                                                                      const JavaClass& java_class) {
  for (const JavaClass* owner = &java_class; owner != nullptr; owner = owner->super) {
    if (const auto* layout = collections::layout_of(runtime, *owner)) return {owner, layout};
  }
  return {};
}

Run checked_run(const Store& store, const Collection::Layout& layout) {
  const Run run = layout.run(store, layout.field);
  const std::uint64_t capacity = collections::length_of(run.array);
  if (run.size > capacity || run.first > capacity) {
    store.fail(fmt::format("has {} elements from index {} in an array of {}", run.size, run.first,
                           capacity));
  }
  return run;
}

Address element_of(const Run& run, std::uint64_t index) {
  return run.array->element((run.first + index) % run.array->length()).address();
}

CollectionItems items_of(const Run& run) {
  return [run, index = std::uint64_t{0}]() mutable -> std::optional<CollectionItem> {
    if (index == run.size) return std::nullopt;
    return CollectionItem{.value = element_of(run, index++)};
  };
}

/// A lost link leaves a sound structure, so only the count gives it away.
CollectionItems expecting(std::uint64_t size, const Store& store, CollectionItems items) {
  return
      [size, store, items = std::move(items), found = std::uint64_t{0}, failed = false]() mutable {
        const bool failed_before = std::exchange(failed, true);
        const std::optional<CollectionItem> item = items();
        if (item) {
          ++found;
        } else if (found != size && !failed_before) {
          store.fail(fmt::format(
              "counts {} items but holds {}: it is damaged, or was being changed", size, found));
        }
        failed = failed_before;
        return item;
      };
}

}  // namespace

bool is_box(const JavaClass& java_class) {
  static constexpr std::array<std::string_view, 8> kBoxes{
      "java.lang.Integer", "java.lang.Long",  "java.lang.Boolean", "java.lang.Double",
      "java.lang.Float",   "java.lang.Short", "java.lang.Byte",    "java.lang.Character"};
  return std::ranges::find(kBoxes, java_class.name) != kBoxes.end();
}

std::optional<Value> unbox(const Object& object) {
  return is_box(object.java_class()) ? std::optional(object.field("value")) : std::nullopt;
}

std::string_view name_of(CollectionKind kind) {
  static constexpr std::array<std::string_view, 4> kNames{"list", "set", "queue", "map"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::optional<CollectionKind> collection_kind(const Runtime& runtime, const JavaClass& java_class) {
  const Collection::Layout* layout = known_ancestor(runtime, java_class).second;
  return layout != nullptr ? std::optional(layout->kind) : std::nullopt;
}

std::optional<Collection> Collection::of(const Object& object) {
  std::optional<CollectionKind> kind;
  Part part = Part::whole;
  std::optional<Object> next = object;
  for (unsigned wrappers = 0; next; ++wrappers) {
    const auto [owner, layout] = known_ancestor(object.runtime(), next->java_class());
    if (layout == nullptr) break;
    if (!kind) kind = layout->kind;
    const Store store(*next, *owner);
    if ((layout->kind == CollectionKind::map) !=
        (kind == CollectionKind::map || part != Part::whole)) {
      store.fail(fmt::format("cannot be what the {} at {} wraps", object.java_class().name,
                             object.address()));
    }
    if (!layout->is_wrapper()) return Collection(*next, *owner, *layout, *kind, part);
    if (wrappers == kMostWrappers) store.fail("wraps collections without end");
    if (part == Part::whole) part = layout->part;
    next = store.follow(layout->field);
  }
  return std::nullopt;
}

std::uint64_t Collection::size() const {
  const Store store(store_, *owner_);
  if (layout_->run != nullptr) return checked_run(store, *layout_).size;
  if (layout_->size != nullptr) return layout_->size(store);
  std::uint64_t count = 0;
  for (const CollectionItems next = layout_->items(store); next();) ++count;
  return count;
}

CollectionItems Collection::items() const {
  const Store store(store_, *owner_);
  if (layout_->run != nullptr) return items_of(checked_run(store, *layout_));
  CollectionItems all = layout_->items(store);
  if (layout_->size != nullptr) all = expecting(layout_->size(store), store, std::move(all));
  if (part_ == Part::whole) return all;
  return [all = std::move(all), part = part_]() -> std::optional<CollectionItem> {
    const std::optional<CollectionItem> entry = all();
    if (!entry) return std::nullopt;
    return CollectionItem{.value = part == Part::keys ? entry->key : entry->value};
  };
}

Address Collection::element(std::uint64_t index) const {
  const Store store(store_, *owner_);
  if (layout_->run != nullptr) {
    const Run run = checked_run(store, *layout_);
    if (index < run.size) return element_of(run, index);
  } else {
    const CollectionItems next = items();
    for (std::uint64_t at = 0; const std::optional<CollectionItem> item = next(); ++at) {
      if (at == index) return item->value;
    }
  }
  store.fail(fmt::format("has no element {}", index));
}

std::optional<std::uint64_t> collection_size(const Object& object) {
  const std::optional<Collection> collection = Collection::of(object);
  return collection ? std::optional(collection->size()) : std::nullopt;
}

}  // namespace vmcore
