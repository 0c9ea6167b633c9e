#include "vmcore/model/parts/vitals.hpp"

#include <array>

namespace vmcore {

std::string_view name_of(MemoryPool pool) {
  constexpr std::array kNames{"metaspace", "class_space", "code_cache", "direct_memory"};
  return kNames.at(static_cast<std::size_t>(pool));
}

bool Gauge::is_filled_to(double share) const {
  return used_bytes && limit_bytes &&
         static_cast<double>(*used_bytes) >= share * static_cast<double>(*limit_bytes);
}

}  // namespace vmcore
