#include "hotspot/frames/chunk_stack.hpp"

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

ChunkStack stack_of_chunk(const Object& chunk) {
  constexpr std::uint64_t kHasBitmap = 16;
  const auto words = [&](std::string_view name, std::uint64_t limit) {
    return checked_count(chunk.field(name).integer(), limit, chunk.address(),
                         "a position in the stack chunk");
  };
  const std::uint64_t size = words("size", chunk.bytes() / kWord);
  const std::uint64_t bottom =
      chunk.has_field("bottom") ? words("bottom", size) : size - words("argsize", size);
  const Address start = chunk.address() + chunk.java_class().fixed_bytes;
  return {{start, start + kWord * size},
          {start + kWord * words("sp", size), start + kWord * bottom},
          (chunk.field("flags").bits & kHasBitmap) != 0};
}

}  // namespace vmcore::hotspot
