#include "vmcore/model/root.hpp"

namespace vmcore {

std::string_view name_of(Strength strength) {
  constexpr std::array kNames{"strong", "soft", "weak", "finalizer", "phantom"};
  return kNames.at(static_cast<std::size_t>(strength));
}

std::string_view name_of(RootKind kind) {
  return kRootKindNames.at(static_cast<std::size_t>(kind));
}

}  // namespace vmcore
