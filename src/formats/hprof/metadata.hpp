#pragma once

#include "formats/hprof/class_shapes.hpp"
#include "formats/hprof/records.hpp"

namespace vmcore::hprof {

/// Everything that precedes the objects, while it is put together.
struct Metadata {
  const Runtime& runtime;
  const HprofOptions& options;
  const Contents& contents;
  std::span<const ClassShape> shapes;
  Findings& findings;
  HprofFile& counts;

  RecordBuffer head{options.segment_bytes};   ///< the file's header, and names
  RecordBuffer loads{options.segment_bytes};  ///< classes by name
  RecordBuffer frames{options.segment_bytes};
  RecordBuffer traces{options.segment_bytes};
  RecordBuffer segments{options.segment_bytes};  ///< classes' contents, and roots
  Names names{head};
};

/// A class's number in stack frames.
inline std::uint32_t serial_of(const JavaClass& java_class) {
  return java_class.id + 1;
}

void write_classes(Metadata& metadata);
/// `roots` may hold weak ones, and ones to objects that are not in the file.
void write_threads_and_roots(Metadata& metadata, std::span<const Root> roots);

}  // namespace vmcore::hprof
