#include "vmcore/model/root.hpp"

#include <array>

namespace vmcore {

std::string_view name_of(RootKind kind) {
  constexpr std::array kNames{"system_class", "frame",     "virtual_thread", "thread",
                              "monitor",      "jni_local", "jni_global",     "vm"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace vmcore
