#pragma once

#include <optional>
#include <string>

#include "vmcore/model/java_string.hpp"

namespace vmcore {

/// What is known of a reference's target.
struct Referent {
  const JavaClass* java_class = nullptr;  ///< null for a null reference or a damaged target
  std::optional<std::string> text;        ///< of a String
  std::optional<Value> boxed;             ///< of an Integer or another box
  std::optional<std::string> display;     ///< of any other value type, such as an enum or a date
};

/// A field, static or element, ready to show.
struct NamedValue {
  std::string name;
  std::string type;            ///< the declared one
  std::optional<Value> value;  ///< empty if it cannot be read
  Referent referent;
  bool inferred = false;  ///< as a JavaField may be
};

/// display_text() for an object that is only mentioned: damage inside it costs just that text.
std::optional<std::string> try_display(const Object& object);

/// Looks at what values refer to. Damage becomes a finding and leaves the rest of the value.
class Describer {
 public:
  Describer(const Runtime& runtime, Findings& findings) : runtime_(runtime), findings_(findings) {}

  /// `holder` names the reference in a finding. A String's text is cut at Limits::kValueCharacters.
  Referent referent(Address object, std::string_view holder) const;
  NamedValue value(std::string name, std::string type, Value value) const;

  /// `read` returns the Value, or throws CorruptData.
  template <class Read>
  NamedValue read(const std::string& name, const std::string& type, Read&& read) const {
    NamedValue described{name, type};
    findings_.attempt(name, [&] { described = value(name, type, read()); });
    return described;
  }

 private:
  const Runtime& runtime_;
  Findings& findings_;
  mutable std::optional<StringReader> strings_;
};

}  // namespace vmcore
