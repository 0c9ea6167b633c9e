#include "openj9/heap/size_table.hpp"

#include <bit>

#include "base/prefetch.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore::openj9 {

SizeTable::SizeTable(const Vm& vm) : vm_(vm), rules_(std::bit_ceil(8 * vm.classes().size() + 1)) {
  const Objects& objects = vm.objects();
  const ReferenceFormat& format = objects.format();
  const HeaderBits& bits = objects.bits();
  view_ = {.rules = rules_.data(),
           .last = rules_.size() - 1,
           .class_bits = (format.bytes == kWord ? UINT64_MAX : UINT32_MAX) & ~kNoKey &
                         (~bits.flags | bits.hole | bits.forwarded | bits.moved),
           .length_offset =
               checked_count(static_cast<std::int64_t>(format.array_length_offset),
                             kLongestHeader - kWord, Address(), "the offset of an array's length"),
           .padding = format.alignment - 1,
           .empty_array_bytes = objects.padded(objects.split_header_bytes())};
  for (const JavaClass& each : vm.classes()) {
    const std::uint64_t key = each.address.value();
    const std::uint64_t bytes =
        each.is_array ? each.fixed_bytes : objects.instance_bytes(each, false);
    // A class without a java.lang.Class is being unloaded, and its objects are dead.
    if (each.fixed_bytes == 0 || bytes >= kLargeBytes || (key & bits.flags) != 0 ||
        (!each.loaded && !each.mirror))
      continue;
    std::size_t at = view_.slot_of(key);
    while (rules_[at].key != kNoKey) at = (at + 1) & view_.last;
    rules_[at] = {key, static_cast<std::uint16_t>(bytes),
                  static_cast<std::uint16_t>(each.element_bytes), each.id};
  }
}

void SizeTable::decode_many(std::span<const Address> addresses,
                            std::span<HeapObject> objects) const {
  const View view = view_;
  MemoryWindow memory(vm_.memory());
  std::array<const std::uint8_t*, 64> headers{};
  for (std::size_t first = 0; first < addresses.size(); first += headers.size()) {
    const std::span some =
        addresses.subspan(first, std::min(headers.size(), addresses.size() - first));
    for (std::size_t i = 0; i < some.size(); ++i)
      load_early(headers[i] = memory.find(some[i], kLongestHeader));
    for (std::size_t i = 0; i < some.size(); ++i) {
      HeapObject& object = objects[first + i];
      object.address = some[i];
      if (headers[i] != nullptr && view.decode(headers[i], object)) [[likely]]
        continue;
      const std::optional<ObjectHeader> header = vm_.objects().try_header_of(some[i]);
      object.bytes = header ? header->bytes : 0;
      object.class_id = header ? header->java_class->id : 0;
    }
  }
}

}  // namespace vmcore::openj9
