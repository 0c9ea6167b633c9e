#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore::openj9 {

/// What keeps classes alive, and what they keep alive.
class ClassLinks {
 public:
  explicit ClassLinks(const Vm& vm);

  /// Whether it is never unloaded.
  bool is_permanent(const JavaClass& java_class) const { return is_permanent_[java_class.id]; }
  void add_roots(std::vector<Root>& roots) const;
  void add_mirror_links(Address mirror, std::vector<HiddenLink>& links, Findings& findings) const;
  void add_loader_links(Address loader, std::vector<HiddenLink>& links) const;

 private:
  void add_class_links(const JavaClass& java_class, std::vector<HiddenLink>& links) const;

  const Vm& vm_;
  Capability fields_;
  std::vector<bool> is_permanent_;
  // A redefined class's versions share their java.lang.Class.
  std::unordered_multimap<Address, const JavaClass*> by_mirror_;
  std::unordered_map<Address, std::vector<const JavaClass*>> by_loader_;
};

}  // namespace vmcore::openj9
