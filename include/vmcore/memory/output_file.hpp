#pragma once

#include <filesystem>
#include <string_view>

#include "vmcore/base/address.hpp"
#include "vmcore/memory/descriptor.hpp"

namespace vmcore {

/// A file that appears under its name whole or not at all. Until commit() it has no name, so an
/// error, an interrupt or a kill leaves nothing behind. Only its owner may read it, as it holds
/// what the process held. Failures throw InputError of the kind `cannot_write`.
class OutputFile {
 public:
  /// Refuses to replace a folder, a device or a core.
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Several threads may write different parts at once.
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  /// Goes on from where the last append() ended.
  void append(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(std::string_view reason) const;
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  bool is_named_ = false;
  Descriptor file_;
  std::uint64_t appended_ = 0;
};

}  // namespace vmcore
