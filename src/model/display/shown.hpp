#pragma once

#include <exception>

#include "vmcore/model/display.hpp"

namespace vmcore::display {

/// Thrown where an object has no value to show, though nothing is damaged.
struct NoValue : std::exception {};

/// An object on its way to being text. A field that is absent, or null where a value needs it,
/// throws NoValue.
class Shown {
 public:
  Shown(const Object& object, std::size_t most, unsigned depth)
      : object_(object), most_(most), depth_(depth) {}

  const Object& object() const { return object_; }
  std::size_t most() const { return most_; }

  Value value(std::string_view field) const;
  std::int64_t number(std::string_view field) const { return value(field).integer(); }
  bool is_null(std::string_view field) const { return !value(field).address(); }
  Shown part(std::string_view field) const;
  /// A field that is an array of such elements.
  Object array(std::string_view field, JavaKind kind) const;

  /// Its own text.
  std::optional<std::string> try_text() const;
  std::string text(std::string_view field) const;
  /// With `before` in front; empty for null.
  std::string optional_text(std::string_view before, std::string_view field) const;

 private:
  Object object_;
  std::size_t most_;
  unsigned depth_;
};

struct Format {
  std::string_view class_name;  ///< it serves the subclasses too
  std::string (*show)(const Shown&);
};

std::span<const Format> number_formats();
std::span<const Format> time_formats();
std::span<const Format> network_formats();

}  // namespace vmcore::display
