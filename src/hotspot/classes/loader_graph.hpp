#pragma once

#include <unordered_map>

#include "hotspot/classes/class_slots.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore::hotspot {

/// The classes that the VM unloads together: those of one loader, or a single hidden class.
struct LoaderData {
  Address address;
  Address loader;
  bool is_of_hidden_class = false;
  bool is_permanent = false;
  std::vector<const JavaClass*> classes;
};

/// What classes and loaders keep alive without a field that says so.
class LoaderGraph {
 public:
  explicit LoaderGraph(const Vm& vm);

  /// Whether the class can never be unloaded.
  bool is_permanent(const JavaClass& java_class) const {
    const LoaderData* data = of_class_[java_class.id];
    return data != nullptr && data->is_permanent;
  }

  /// What the boot, platform and application loaders hold.
  void add_roots(std::vector<Root>& roots, Findings& findings) const;
  void add_mirror_links(const HeapObject& mirror, std::vector<HiddenLink>& links) const;
  void add_loader_links(Address loader, std::vector<HiddenLink>& links) const;

 private:
  LoaderData& add_data(const StructPtr& data);
  void add_statics(const HeapObject& mirror, const JavaClass* java_class,
                   std::vector<HiddenLink>& links) const;
  void add_mirrors(const LoaderData& data, Address except, std::vector<HiddenLink>& links) const;
  /// Leaves out what a mirror holds for its class, so that the mirror dominates it.
  void add_handles(const LoaderData& data, std::vector<HiddenLink>& links) const;

  const Vm& vm_;
  Capability fields_;
  ClassSlots slots_;
  RootField loader_;
  std::uint64_t static_count_offset_;
  std::uint64_t first_static_ = 0;
  std::deque<LoaderData> data_;
  std::vector<const LoaderData*> of_class_;
  std::unordered_map<Address, const LoaderData*> of_loader_;
};

}  // namespace vmcore::hotspot
