#pragma once

#include <functional>

#include "vmcore/formats/output_file.hpp"

namespace vmcore::hprof {

/// A file whose parts are made and compressed by several threads, yet lie in order, so
/// that its bytes do not depend on timing.
class OrderedFile {
 public:
  /// Returns the bytes of a part, which must stay valid until the next call with that slot.
  using MakePart = std::function<std::string_view(std::size_t index, unsigned slot)>;

  /// More than there are threads, so that none waits for the one that writes.
  static constexpr unsigned slots_for(unsigned jobs) { return jobs + 2; }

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
