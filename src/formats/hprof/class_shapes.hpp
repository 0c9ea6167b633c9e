#pragma once

#include "formats/hprof/contents.hpp"

namespace vmcore::hprof {

/// A class as the file describes it, which for a damaged one is less than the VM does.
struct ClassShape {
  Address id;  ///< null if the class is not in the file
  const ClassShape* super = nullptr;
  std::vector<const JavaField*> fields;  ///< its own instance fields
  std::vector<const JavaField*> statics;
  std::uint32_t value_bytes = 0;  ///< of all an instance's fields, in the file
  std::uint32_t heap_bytes = 0;   ///< of the same in the heap
  std::uint64_t fields_end = 0;
};

/// The shape of each class, by ClassId.
std::vector<ClassShape> shape_classes(const Runtime& runtime, const Contents& contents,
                                      Findings& findings);

}  // namespace vmcore::hprof
