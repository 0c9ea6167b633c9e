#pragma once

#include "native_image/fields/declaration.hpp"
#include "native_image/vm.hpp"

// Where the names of fields come from.
namespace vmcore::native_image {

/// By class: all of its own fields, or nothing if they are not known.
using KnownFields = std::vector<std::optional<std::vector<JavaField>>>;

/// Nothing unless the image was built for heap dumps.
std::optional<KnownFields> fields_in_heap_dump_metadata(const Vm& vm);

/// Those of the JDK's and the class path's classes whose size and reference map the builder's rule
/// reproduces.
KnownFields infer_fields(const Vm& vm);

/// Some of those of java.lang.Thread, which the VM changes too much for the rule. They are known by
/// what the live threads hold in them.
std::vector<JavaField> probe_thread_fields(const Vm& vm, const JavaClass& thread);

/// The slot in which the VM keeps what System.getProperties() gives; null if it is not found.
Address system_properties_slot(const Vm& vm);

/// Its map without the VM's own slot.
std::vector<std::uint32_t> declared_references(const Vm& vm, const JavaClass& type);

}  // namespace vmcore::native_image
