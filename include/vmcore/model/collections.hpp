#pragma once

#include <functional>
#include <optional>

#include "vmcore/model/object.hpp"

namespace vmcore {

bool is_box(const JavaClass& java_class);
/// The primitive in an Integer, a Double or another box; nothing for any other object.
std::optional<Value> unbox(const Object& object);

enum class CollectionKind { list, set, queue, map };

std::string_view name_of(CollectionKind kind);

/// Nothing unless the class is a known collection or wrapper, or extends one.
std::optional<CollectionKind> collection_kind(const Runtime& runtime, const JavaClass& java_class);

/// An element, or a map's entry. Java's null is the null address.
struct CollectionItem {
  Address key;  ///< only in a map
  Address value;
};

/// Each call gives the next item, or nothing at the end. Damage throws CorruptData, and the
/// following call goes on with what can still be reached, such as a hash table's next bin.
using CollectionItems = std::function<std::optional<CollectionItem>()>;

/// One of the JDK's collections, or a subclass of one. Reads throw CorruptData.
class Collection {
 public:
  /// Nothing if the object is no known collection, or wraps none.
  static std::optional<Collection> of(const Object& object);

  CollectionKind kind() const { return kind_; }
  /// Takes constant time, except for the few that keep no true count, such as a WeakHashMap.
  std::uint64_t size() const;
  /// Lazy, and in the order of Java's iterator. Throws last if their number is not size().
  CollectionItems items() const;
  /// The element at `index`, in constant time if the list is kept in an array.
  Address element(std::uint64_t index) const;

  struct Layout;
  enum class Part { whole, keys, values };

 private:
  Collection(const Object& store, const JavaClass& owner, const Layout& layout, CollectionKind kind,
             Part part)
      : store_(store), owner_(&owner), layout_(&layout), kind_(kind), part_(part) {}

  Object store_;            // what holds the items, behind any wrappers
  const JavaClass* owner_;  // its ancestor that `layout_` describes
  const Layout* layout_;
  CollectionKind kind_;
  Part part_;
};

/// Nothing if the object is no known collection. Throws CorruptData.
std::optional<std::uint64_t> collection_size(const Object& object);

}  // namespace vmcore
