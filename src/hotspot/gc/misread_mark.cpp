#include "hotspot/gc/misread_mark.hpp"

#include "base/only_match.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {
namespace {

/// Where the object has got to, through all collections whose forwarding pointers are left.
Address last_copy(const Vm& vm, Address object) {
  constexpr int kMostCopies = 4;
  for (int i = 0; i < kMostCopies; ++i) {
    const Address copy = forwardee(vm.memory().try_read<std::uint64_t>(object).value_or(0));
    if (!vm.is_in_heap(copy)) break;
    object = copy;
  }
  return object;
}

std::optional<StoredObject> array_ending_at(const Vm& vm, Address end) {
  constexpr std::uint64_t kLongestBytes = 16U << 20;
  for (Address at = end - kWord; end - at <= kLongestBytes && vm.is_in_heap(at); at = at - kWord) {
    // With compact headers, only the copy has a class.
    const Address copy = last_copy(vm, at);
    const DecodedObject array = vm.objects().decode(copy);
    if (!array || at + array.bytes < end) continue;
    if (at + array.bytes > end || !array.java_class->is_array) break;
    return StoredObject{
        {at, array.bytes, array.java_class->id}, array.length, copy != at ? copy : Address()};
  }
  return std::nullopt;
}

}  // namespace

std::optional<StoredObject> find_array_before_misread_mark(const Vm& vm, Address target) {
  // The same text may lie in many Strings, and each takes a search for its array.
  constexpr int kMostPlaces = 64;
  constexpr std::uint64_t kForwarded = 3;
  const ReferenceFormat format = vm.reference_format();
  const std::uint64_t kept_bits = format.bytes == kWord ? ~0ULL : 0xffffffffULL;
  const auto as_stored = [&](Address pointer) {
    return (pointer.value() - format.base) >> format.shift & kept_bits;
  };
  const AddressRange heap = vm.references().heap_range();
  OnlyMatch<Address> start;
  std::optional<StoredObject> found;
  int places = 0;
  for (const Segment& segment : vm.memory().segments()) {
    const Address begin = std::max(segment.range.begin, heap.begin);
    if (begin >= std::min(segment.range.end, heap.end)) continue;
    const Bytes bytes = vm.memory().view(begin);
    const std::uint64_t size =
        std::min({bytes.size(), heap.end - begin, segment.range.end - begin});
    for (std::uint64_t at = 0; at + kWord <= size && places < kMostPlaces; at += kWord) {
      const auto mark = load<std::uint64_t>(&bytes[at]);
      if ((mark & kForwarded) != kForwarded ||
          as_stored(Address(mark & ~kForwarded)) != as_stored(target))
        continue;
      ++places;
      if (const std::optional<StoredObject> array = array_ending_at(vm, begin + at)) {
        start.offer(array->address);
        found = array;
      }
    }
  }
  return start.get() ? found : std::nullopt;
}

}  // namespace vmcore::hotspot
