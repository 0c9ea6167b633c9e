#pragma once

#include <functional>

#include "vmcore/memory/output_file.hpp"

namespace vmcore::hprof {

/// A file whose parts are made, compressed and written by several threads, yet lie in order, so
/// that its bytes do not depend on timing.
class OrderedFile {
 public:
  /// Returns the bytes of a part, which must stay valid until that worker's next call.
  using MakePart = std::function<std::string_view(std::size_t index, unsigned worker)>;

  OrderedFile(const std::filesystem::path& path, bool gzip) : file_(path), gzip_(gzip) {}

  void append(std::string_view bytes);
  void append(std::size_t parts, unsigned jobs, const MakePart& make);
  /// Returns the file's size.
  std::uint64_t commit();

 private:
  OutputFile file_;
  bool gzip_;
  std::uint64_t size_ = 0;
};

}  // namespace vmcore::hprof
