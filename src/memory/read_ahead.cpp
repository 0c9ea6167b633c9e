#include "memory/read_ahead.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace vmcore {

void ReadAhead::ask_for(AddressRange part) const {
  part.end = std::min(part.end, range_.end);
  for (std::uint64_t asked = 0; asked < part.size(); asked += kStep) {
    const Bytes mapped = memory_.view(part.begin + asked);
    if (mapped.empty()) continue;
    const std::size_t in_page = reinterpret_cast<std::uintptr_t>(mapped.data()) % getpagesize();
    auto* const page = const_cast<std::uint8_t*>(mapped.data()) - in_page;
    // Asking for what is cached would cost a tenth of a histogram's time.
    if (unsigned char state = 0; mincore(page, 1, &state) != 0 || (state & 1) != 0) continue;
    madvise(page, in_page + std::min({kStep, part.size() - asked, mapped.size()}), MADV_WILLNEED);
  }
}

}  // namespace vmcore
