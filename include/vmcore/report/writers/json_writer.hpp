#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string_view>

#include "vmcore/base/datum.hpp"
#include "vmcore/report/writers/output.hpp"

namespace vmcore::report {

enum class JsonDialect {
  standard,
  python,  ///< for json.loads: addresses, NaN and infinities are numbers, and floats are widened
};

/// Streams JSON by the conventions of docs/commands.md: addresses, NaN and infinities are strings,
/// and text is valid UTF-8.
class JsonWriter {
 public:
  explicit JsonWriter(Output& output, JsonDialect dialect = JsonDialect::standard);
  ~JsonWriter();

  JsonWriter& key(std::string_view name);

  void null();
  void value(std::string_view text);
  void value(const std::string& text) { value(std::string_view(text)); }
  void value(const char* text) { value(std::string_view(text)); }
  void value(bool truth);
  void value(float number);
  void value(double number);
  void value(Address address);
  void value(const Datum& datum);
  template <std::integral T>
  void value(T number) {
    raw_number(fmt::format_int(number).c_str());
  }
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : null();
  }

  template <class T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }
  void text_or_null(std::string_view name, std::string_view text) {
    text.empty() ? key(name).null() : member(name, text);
  }
  /// The null address is written as null.
  void reference(std::string_view name, Address address) {
    address ? member(name, address) : key(name).null();
  }

  /// `members` writes the object's members.
  template <class Members>
  void object(Members&& members) {
    begin_object();
    members();
    end_object();
  }

  /// `elements` writes the array's elements.
  template <class Elements>
  void array(Elements&& elements) {
    begin_array();
    elements();
    end_array();
  }

  /// A member that lists one object for each item; `members(item)` writes its members.
  template <class Items, class Members>
  void objects(std::string_view name, const Items& items, Members&& members) {
    key(name).array([&] {
      for (const auto& item : items) object([&] { members(item); });
    });
  }

  /// A member that lists scalars.
  template <class Items>
  void values(std::string_view name, const Items& items) {
    key(name).array([&] {
      for (const auto& item : items) value(item);
    });
  }

 private:
  void begin_object();
  void end_object();
  void begin_array();
  void end_array();
  void raw_number(std::string_view digits);

  struct Backend;
  std::unique_ptr<Backend> backend_;
};

}  // namespace vmcore::report
