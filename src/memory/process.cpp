#include "vmcore/memory/process.hpp"

#include <cstring>

namespace vmcore {

std::string signal_name(int number) {
  const char* abbreviation = sigabbrev_np(number);
  return abbreviation != nullptr ? fmt::format("SIG{}", abbreviation)
                                 : fmt::format("SIG{}", number);
}

const Module* Process::module_at(Address address) const {
  for (const Module& module : modules) {
    if (!module.range.contains(address)) continue;
    for (const FileMapping& mapping : module.mappings) {
      if (mapping.range.contains(address)) return &module;
    }
  }
  return nullptr;
}

}  // namespace vmcore
