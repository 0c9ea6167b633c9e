#include "vmcore/report/writers/output.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include "vmcore/base/error.hpp"

namespace vmcore::report {

void Output::flush() {
  if (stream_ == nullptr) return;
  const bool written = std::fwrite(buffer_.data(), 1, buffer_.size(), stream_) == buffer_.size() &&
                       std::fflush(stream_) == 0;
  buffer_.clear();
  if (written) return;
  throw InputError(FindingKind::write_failed,
                   fmt::format("cannot write the output: {}; free some space or "
                               "write elsewhere",
                               std::generic_category().message(errno)));
}

}  // namespace vmcore::report
