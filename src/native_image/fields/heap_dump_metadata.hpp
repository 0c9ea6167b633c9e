#pragma once

#include <map>
#include <optional>
#include <vector>

#include "vmcore/model/java_class.hpp"

namespace vmcore::native_image {

/// What `--enable-monitoring=heapdump` adds to an image: each class's own fields, by its type id. A
/// static's offset is within one of the two arrays that hold all statics.
struct HeapDumpMetadata {
  std::uint64_t highest_type_id = 0;
  std::map<std::uint64_t, std::vector<JavaField>> fields;
};

/// Nothing unless `bytes` are exactly that.
std::optional<HeapDumpMetadata> decode_heap_dump_metadata(Bytes bytes);

}  // namespace vmcore::native_image
