#pragma once

#include <filesystem>

#include "vmcore/base/address.hpp"

namespace vmcore {

/// A regular file, mapped read-only.
class MappedFile {
 public:
  /// Throws InputError if `path` is missing, unreadable or not a regular file.
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  Bytes bytes() const { return bytes_; }

 private:
  std::filesystem::path path_;
  Bytes bytes_;
};

}  // namespace vmcore
