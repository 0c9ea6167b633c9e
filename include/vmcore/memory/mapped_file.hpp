#pragma once

#include <filesystem>

#include "vmcore/base/address.hpp"
#include "vmcore/memory/descriptor.hpp"

namespace vmcore {

/// A regular file, mapped read-only.
class MappedFile {
 public:
  /// Throws InputError if `path` is missing, unreadable or not a regular file.
  explicit MappedFile(const std::filesystem::path& path);
  /// Maps an open file that stands for `source`, such as its unpacked content.
  MappedFile(const MappedFile& source, const Descriptor& content);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  Bytes bytes() const { return bytes_; }
  /// Differs for any other file, and after any change to this one. Empty if that was so recent that
  /// the next might get the same time.
  const std::string& version() const { return version_; }

 private:
  void map(const Descriptor& content);

  std::filesystem::path path_;
  Bytes bytes_;
  std::string version_;
};

}  // namespace vmcore
