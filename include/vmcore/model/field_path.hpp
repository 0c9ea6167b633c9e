#pragma once

#include "vmcore/model/object.hpp"

namespace vmcore {

/// A way from an object, such as `customer.orders[3].tags["colour"]`. Brackets pick an element of
/// an array or collection, or the value of a map's key, which is given by its text or address.
class FieldPath {
 public:
  /// Throws UsageError if it is malformed.
  FieldPath(const Runtime& runtime, std::string_view text);

  struct End {
    Value value;            ///< the last that was reached
    std::size_t steps = 0;  ///< how many led there
  };
  /// Stops at a null, and at what lacks the next field or item. Throws CorruptData.
  End follow(Value start);

  std::size_t size() const { return steps_.size(); }
  /// Whether it stopped for a name, and not at a null or a missing item.
  bool lacks_field(const End& end) const {
    return !steps_.at(end.steps).is_item &&
           (end.value.kind != JavaKind::reference || end.value.address());
  }
  /// The error that says why it stopped there.
  UsageError explain(const End& end) const;

 private:
  struct Step {
    std::string name;
    bool is_item = false;
    const JavaClass* last_class = nullptr;  // a query asks the same class again and again
    const JavaField* last_field = nullptr;
  };

  std::optional<Value> take(Step& step, const Object& object) const;

  const Runtime* runtime_;
  std::vector<Step> steps_;
};

/// The classes that `a.B` or `a.B@WHICH` means. WHICH is `boot`, or the address of a loader or of
/// the class. Throws UsageError if there is none.
std::vector<const JavaClass*> chosen_classes(const Runtime& runtime, std::string_view text);

/// For the end of a message about a field that is not found. Empty if the VM keeps all names.
std::string advice_on_field_names(const Runtime& runtime);

/// Follows a path that starts at a static, as `a.Cache.INSTANCE.map` does, or at an address that
/// starts with 0x. A class alone is its mirror. Throws UsageError if the path leads nowhere.
Value value_at_path(const Runtime& runtime, std::string_view text);

}  // namespace vmcore
