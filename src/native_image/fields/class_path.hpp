#pragma once

#include <filesystem>
#include <unordered_map>

#include "native_image/fields/declaration.hpp"

namespace vmcore::native_image {

/// The fields that the application's class files declare.
class ClassPath {
 public:
  /// `entries` has jars, folders of jars or classes, and `folder/*`, between colons. Throws
  /// InputError for one that is missing or holds no class.
  explicit ClassPath(std::string_view entries);

  /// Null if no entry has that class.
  const Declaration* find(const std::string& class_name) const;

 private:
  /// These return how many classes they met.
  std::uint64_t add_file(std::string_view name, Bytes content, unsigned depth);
  std::uint64_t add_jar(Bytes content, unsigned depth);

  std::unordered_map<std::string, Declaration> classes_;
};

/// A class file's name, as Class.getName() gives it, and its fields. Throws CorruptData.
std::pair<std::string, Declaration> read_declaration(Bytes class_file);

}  // namespace vmcore::native_image
