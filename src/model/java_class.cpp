#include "vmcore/model/java_class.hpp"

#include <algorithm>

#include "vmcore/base/error.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/base/names.hpp"

namespace vmcore {
namespace {

/// Turns "int[][]" into "[[I" and "a.B[]" into "[La.B;".
std::string as_binary_name(std::string_view typed) {
  std::string dimensions;
  for (; typed.ends_with("[]"); typed.remove_suffix(2)) dimensions += '[';
  if (dimensions.empty()) return std::string(typed);
  for (const char letter : std::string_view("ZBCSIJFD")) {
    if (type_of_descriptor({&letter, 1}) == typed) return dimensions + letter;
  }
  return fmt::format("{}L{};", dimensions, typed);
}

bool same_but_for_separators(std::string_view left, std::string_view right) {
  const auto plain = [](char letter) { return letter == '/' || letter == '$' ? '.' : letter; };
  return std::ranges::equal(left, right, {}, plain, plain);
}

}  // namespace

bool JavaClass::is_subclass_of(std::string_view ancestor) const {
  for (const JavaClass* next = this; next != nullptr; next = next->super) {
    if (next->name == ancestor) return true;
  }
  return false;
}

JavaClass& ClassTable::add(JavaClass java_class) {
  java_class.id = static_cast<ClassId>(classes_.size());
  by_address_.emplace(java_class.address, java_class.id);
  if (java_class.loaded && !java_class.loader)
    of_boot_loader_.emplace(java_class.name, java_class.id);
  return classes_.emplace_back(std::move(java_class));
}

void ClassTable::add_loader(Address loader) {
  loaders_.push_back(loader);
}

std::vector<Address> ClassTable::loaders() const {
  std::vector<Address> distinct = loaders_;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  return distinct;
}

const JavaClass* ClassTable::at(Address address) const {
  const auto found = by_address_.find(address);
  return found != by_address_.end() ? &classes_[found->second] : nullptr;
}

const JavaClass* ClassTable::boot_class(std::string_view name) const {
  const auto found = of_boot_loader_.find(std::string(name));
  return found != of_boot_loader_.end() ? &classes_[found->second] : nullptr;
}

std::vector<const JavaClass*> ClassTable::named(std::string_view typed) const {
  const std::string name = as_binary_name(typed);
  std::vector<const JavaClass*> exact;
  std::vector<const JavaClass*> alike;
  std::vector<const JavaClass*> not_loaded;
  for (const JavaClass& each : classes_) {
    if (each.name == name) {
      (each.loaded ? exact : not_loaded).push_back(&each);
    } else if (each.loaded && same_but_for_separators(each.name, name)) {
      alike.push_back(&each);
    }
  }
  for (const auto* found : {&exact, &alike, &not_loaded}) {
    if (!found->empty()) return *found;
  }
  NearestName nearest(name);
  for (const JavaClass& each : classes_) {
    if (each.loaded) nearest.consider(each.name);
  }
  throw UsageError(FindingKind::unknown_class,
                   fmt::format("no class {} is loaded{}", typed, nearest.suggestion()));
}

}  // namespace vmcore
