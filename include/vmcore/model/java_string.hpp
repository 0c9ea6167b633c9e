#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/model/object.hpp"

namespace vmcore {

/// A String's characters as they lie in the dump.
struct StringBytes {
  Bytes bytes;
  bool is_latin1 = false;  ///< otherwise UTF-16LE

  std::size_t length() const { return is_latin1 ? bytes.size() : bytes.size() / 2; }
  /// Valid UTF-8.
  std::string decode() const;
};

/// Reads java.lang.String objects, with their fields resolved once.
class StringReader {
 public:
  static constexpr std::size_t kWhole = std::numeric_limits<std::uint32_t>::max();

  explicit StringReader(const Runtime& runtime);

  const JavaClass& string_class() const { return *class_; }
  bool is_string(const Object& object) const { return &object.java_class() == class_; }

  /// The first `most` characters, with "..." added if there are more. Also reads a char[].
  std::string text(const Object& string, std::size_t most = kWhole) const;
  /// `string` must be a String. The result may point into `scratch`.
  StringBytes characters(Address string, std::vector<std::uint8_t>& scratch,
                         std::size_t most = kWhole) const;

 private:
  const Runtime* runtime_;
  const JavaClass* class_;
  const JavaField* value_ = nullptr;
  const JavaField* coder_ = nullptr;  // absent where every String is UTF-16
};

}  // namespace vmcore
