// A native image's tables of code, frames, stack maps and fields, and the class files beside it.
#include "native_image/code/code_entries.hpp"
#include "native_image/code/frame_record.hpp"
#include "native_image/fields/class_path.hpp"
#include "native_image/fields/heap_dump_metadata.hpp"
#include "native_image/fields/layout_rule.hpp"
#include "refusals.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  using namespace vmcore::native_image;
  if (size < 2) return 0;
  const Bytes bytes(data + 2, size - 2);
  const Cursor table(bytes);
  allow_refusal(
      [&] { decode_frame_record(table, data[1], static_cast<FrameFormat>(data[0] % 4)); });
  allow_refusal([&] { decode_stack_map(table); });
  allow_refusal([&] {
    Cursor entries = table;
    const Cursor index = entries.split(data[0]);
    CodeEntries(index, entries.split(entries.remaining())).naming(data[1] * std::uint64_t{8});
  });
  decode_heap_dump_metadata(bytes);
  allow_refusal([&] {
    Declaration fields = read_declaration(bytes).second;
    InstanceLayout(static_cast<LayoutRule>(data[0] % 2), kWord).place(fields);
  });
  return 0;
}
