#pragma once

#include <bitset>
#include <unordered_map>

#include "vmcore/model/collections.hpp"

namespace vmcore::collections {

/// A collection's own fields, which those of a subclass cannot hide.
class Store {
 public:
  Store(const Object& object, const JavaClass& owner) : object_(object), owner_(&owner) {}

  const Object& object() const { return object_; }
  const Runtime& runtime() const { return object_.runtime(); }

  Value field(std::string_view name) const;
  std::optional<Object> follow(std::string_view name) const;
  /// An array of references; nothing for null.
  std::optional<Object> array(std::string_view name) const;
  /// A number that cannot be negative.
  std::uint64_t count(std::string_view name) const;
  /// The static object that the class stores in place of null.
  Address placeholder(std::string_view name) const;

  [[noreturn]] void fail(std::string_view what) const;

 private:
  Object object_;
  const JavaClass* owner_;
};

/// Throws CorruptData unless `object` is null or an array of references.
std::optional<Object> reference_array(const std::optional<Object>& object);

inline std::uint32_t length_of(const std::optional<Object>& array) {
  return array ? array->length() : 0;
}

/// Finds cycles and shared nodes with a bit for each word, as a collection may fill the heap.
class SeenNodes {
 public:
  /// Nothing for null. Throws CorruptData for a node seen before.
  std::optional<Object> enter(const Runtime& runtime, Address node);

 private:
  static constexpr std::uint64_t kPageWords = 512;

  std::unordered_map<std::uint64_t, std::bitset<kPageWords>> pages_;
};

}  // namespace vmcore::collections
