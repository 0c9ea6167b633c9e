#include "hotspot/gc/fast_scan.hpp"

namespace vmcore::hotspot {
namespace {

template <ClassPointer kFormat>
ScanResult scan(const ObjectDecoder& objects, const ScanWindow window, std::span<HeapObject> out) {
  constexpr std::uint64_t kPrefetchDistance = 1024;
  const SizeTable::View table = objects.sizes().view();
  const std::uint64_t slack = objects.format().alignment - 1;
  const unsigned mark_shift = objects.format().mark_class_shift;

  std::uint64_t at = 0;
  HeapObject* next = out.data();
  for (HeapObject* const full = next + out.size(); next != full; ++next) {
    const std::uint8_t* header = window.bytes + at;
    __builtin_prefetch(header + kPrefetchDistance);
    std::uint64_t key = 0;
    if constexpr (kFormat == ClassPointer::narrow) key = load<std::uint32_t>(header + kWord);
    if constexpr (kFormat == ClassPointer::wide) key = load<std::uint64_t>(header + kWord);
    if constexpr (kFormat == ClassPointer::in_mark) key = load<std::uint64_t>(header) >> mark_shift;
    const SizeTable::Rule& rule = table.find(key);
    // No branch on arrays: an instance has elements of zero bytes.
    const std::uint64_t length = load<std::uint32_t>(header + HeaderFormat::length_offset(kFormat));
    const std::uint64_t bytes = (rule.fixed_bytes + slack + length * rule.element_bytes) & ~slack;
    if (bytes > window.size - at) break;
    *next = {window.start + at, bytes, rule.class_id};
    at += bytes;
  }
  return {static_cast<std::size_t>(next - out.data()), at};
}

}  // namespace

ScanResult scan_objects(const ObjectDecoder& objects, const ScanWindow& window,
                        std::span<HeapObject> out) {
  switch (objects.format().class_pointer) {
    case ClassPointer::narrow:
      return scan<ClassPointer::narrow>(objects, window, out);
    case ClassPointer::wide:
      return scan<ClassPointer::wide>(objects, window, out);
    case ClassPointer::in_mark:
      break;
  }
  return scan<ClassPointer::in_mark>(objects, window, out);
}

}  // namespace vmcore::hotspot
