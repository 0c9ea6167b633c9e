#include "vmcore/memory/process.hpp"

#include <algorithm>
#include <cstring>

namespace vmcore {

bool is_vm_library(std::string_view name) {
  return name == kJniLibrary || name.starts_with("libj9") || name.starts_with("libjclse") ||
         name.starts_with("libomr");
}

std::string signal_name(int number) {
  const char* abbreviation = sigabbrev_np(number);
  return abbreviation != nullptr ? fmt::format("SIG{}", abbreviation)
                                 : fmt::format("SIG{}", number);
}

std::uint64_t Module::offset_of(Address address) const {
  const auto mapping = std::ranges::upper_bound(
      mappings, address, {}, [](const FileMapping& each) { return each.range.end; });
  if (is_elf || mapping == mappings.end()) return address - range.begin;
  return mapping->file_offset + (address - mapping->range.begin);
}

std::optional<std::uint64_t> Process::auxiliary_value(std::uint64_t key) const {
  for (std::size_t at = 0; at + 2 * kWord <= auxiliary_vector.size(); at += 2 * kWord) {
    if (load<std::uint64_t>(&auxiliary_vector[at]) == key)
      return load<std::uint64_t>(&auxiliary_vector[at + kWord]);
  }
  return std::nullopt;
}

const Module* Process::module_at(Address address) const {
  const auto owner = std::ranges::upper_bound(owners_, address, {},
                                              [](const Owner& each) { return each.range.end; });
  return owner != owners_.end() && owner->range.contains(address) ? &modules[owner->module]
                                                                  : nullptr;
}

void Process::index_modules() {
  owners_.clear();
  for (std::size_t i = 0; i < modules.size(); ++i) {
    for (const FileMapping& mapping : modules[i].mappings) owners_.push_back({mapping.range, i});
  }
  std::ranges::sort(owners_, {}, [](const Owner& each) { return each.range.end; });
}

}  // namespace vmcore
