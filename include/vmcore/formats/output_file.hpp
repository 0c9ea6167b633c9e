#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "vmcore/base/address.hpp"
#include "vmcore/memory/descriptor.hpp"

namespace vmcore {

/// Whether an output's name, such as "-", stands for standard output.
bool is_standard_output(const std::filesystem::path& path);
/// For messages.
std::string name_of_output(const std::filesystem::path& path);
/// Throws InputError of the kind `cannot_write`.
[[noreturn]] void refuse_to_write(const std::filesystem::path& path, std::string_view reason);
/// Refuses a folder or a device, a core in any form that is read, and what fills a core's gaps.
void require_expendable(const std::filesystem::path& path);

/// A file that appears under its name whole or not at all. Until commit() it has no name, so an
/// error, an interrupt or a kill leaves nothing behind. Only its owner may read it, as it holds
/// what the process held. Standard output gets the bytes as they come instead. Failures throw
/// InputError of the kind `cannot_write`.
class OutputFile {
 public:
  /// Replaces only what require_expendable() accepts.
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

  void append(std::string_view bytes);
  void commit();

 private:
  void open_standard_output();
  void open_nameless_file();
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty for standard output
  bool is_named_ = false;
  Descriptor file_;
  std::uint64_t appended_ = 0;
};

}  // namespace vmcore
