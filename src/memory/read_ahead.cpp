#include "memory/read_ahead.hpp"

namespace vmcore {

void ReadAhead::ask_for(AddressRange part) const {
  part.end = std::min(part.end, range_.end);
  for (std::uint64_t asked = 0; asked < part.size();) {
    const Address address = part.begin + asked;
    const Bytes mapped = memory_.view(address);
    loader_.load_soon(mapped.first(std::min<std::uint64_t>(mapped.size(), stretch_end_ - address)));
    // Steps meet the starts of the loader's blocks.
    asked +=
        PageLoader::kStep - reinterpret_cast<std::uintptr_t>(mapped.data()) % PageLoader::kStep;
  }
}

}  // namespace vmcore
