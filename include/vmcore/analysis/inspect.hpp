#pragma once

#include <functional>
#include <vector>

#include "vmcore/analysis/describe.hpp"
#include "vmcore/model/collections.hpp"

namespace vmcore {

/// What a list, set, queue or map holds.
struct CollectionDetail {
  struct Item {
    std::optional<NamedValue> key;  ///< in a map
    NamedValue value;
  };

  CollectionKind kind = CollectionKind::list;
  std::optional<std::uint64_t> size;  ///< empty if it cannot be read
  /// Describes the first `most` items, one at a time. Damage becomes a finding.
  std::function<void(std::uint64_t most, const std::function<void(const Item&)>&)> for_each;
};

struct ObjectDetail {
  Object object;
  std::vector<NamedValue> fields;         ///< inherited ones first
  std::optional<std::string> text;        ///< the whole of a String
  const JavaClass* represents = nullptr;  ///< for a java.lang.Class
  /// Elements are described one at a time, since there may be two billion.
  std::function<NamedValue(std::uint32_t)> element;
  std::optional<Value> boxed;  ///< of an Integer or another box
  std::optional<CollectionDetail> collection;
  std::optional<std::string> display;  ///< of any other value type, such as an enum or a date
  /// The object that one of its values refers to. Nothing if that value says it all.
  std::function<std::optional<ObjectDetail>(const NamedValue&)> open;
};

/// Throws UsageError, saying what is there instead, unless an object starts at `address`.
/// The result refers to `findings`.
ObjectDetail inspect(const Runtime& runtime, Address address, Findings& findings);

}  // namespace vmcore
