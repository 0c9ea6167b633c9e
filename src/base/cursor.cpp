#include "vmcore/base/cursor.hpp"

#include <algorithm>

namespace vmcore {

std::string_view Cursor::read_c_string() {
  const std::string_view rest = as_text(bytes_.subspan(position_));
  const std::size_t length = std::min(rest.find('\0'), rest.size());
  skip(length + 1);
  return rest.substr(0, length);
}

void Cursor::overrun(std::uint64_t count) const {
  throw CorruptData(address(), fmt::format("the record at {} needs {} bytes where {} remain",
                                           address(), count, remaining()));
}

}  // namespace vmcore
