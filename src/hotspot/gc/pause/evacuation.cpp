#include "hotspot/gc/pause/evacuation.hpp"

#include <algorithm>

#include "base/only_match.hpp"
#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {
namespace {

/// The used parts of the spaces that may be evacuated.
std::vector<AddressRange> evacuated_spaces(const Vm& vm, const HeapPlan& plan) {
  const bool is_mixed = vm.pause().value_or(GcState()).kind == GcKind::mixed;
  std::vector<AddressRange> spaces;
  for (const Space& space : plan.spaces) {
    if (space.generation == Generation::young || space.kind == RegionKind::collection_set ||
        (is_mixed && space.kind == RegionKind::old)) {
      spaces.push_back(space.used());
    }
  }
  return spaces;
}

/// Calls `visit(address, word)` for each word that could be a mark. A forwarded object may have
/// lost its class or length, so this is simpler than parsing, and as fast.
template <class Visit>
void for_each_word(const Vm& vm, std::span<const AddressRange> spaces, const Visit& visit) {
  for (const AddressRange space : spaces) {
    const Bytes bytes = vm.memory().view(space.begin);
    const std::uint64_t size = std::min(bytes.size(), space.size());
    for (std::uint64_t at = 0; at + kWord <= size; at += kWord)
      visit(space.begin + at, load<std::uint64_t>(&bytes[at]));
  }
}

bool is_reference_array(const DecodedObject& object) {
  return object && object.java_class->is_array &&
         object.java_class->element_kind == JavaKind::reference;
}

class EvacuationReader {
 public:
  EvacuationReader(const Vm& vm, PausedHeap& heap)
      : vm_(vm),
        memory_(vm.memory()),
        objects_(vm.objects()),
        heap_(heap),
        plan_(plan_heap(vm)),
        is_compact_(objects_.format().class_pointer == ClassPointer::in_mark) {}

  void read() {
    for (const GcThread& thread : read_gc_threads(vm_)) {
      const std::vector<Address> words = thread.words();
      for (const Address original : words) {
        const Address copy = copy_of(original);
        if (copy && copy != original && std::ranges::binary_search(words, copy))
          finish_copy(original, copy, words);
      }
    }
    if (find_collector(vm_).counts_in_copied_arrays &&
        !vm_.vm_flags().integer("UseCompactObjectHeaders"))
      lengthen_copied_arrays();
    heap_.barrier = make_mark_forwarding_barrier(vm_, vm_.references().heap_range(), sources_,
                                                 std::move(lost_));
  }

 private:
  /// CMS links the objects that it promotes through marks that look like forwarding pointers.
  AddressRange span_of_sources() const {
    if (plan_.spaces.empty() || plan_.spaces.back().packing != Packing::free_list)
      return vm_.references().heap_range();
    return {plan_.spaces.front().start, plan_.spaces.back().start};
  }

  Address copy_of(Address original) const {
    if (!sources_.contains(original) || original.value() % kWord != 0) return {};
    const Address copy = forwardee(memory_.try_read<std::uint64_t>(original).value_or(0));
    return vm_.is_in_heap(copy) ? copy : Address();
  }

  /// Whether the copy equals the original, but for references that now lead to other copies.
  bool is_filled(Address original, Address copy, std::uint64_t bytes) const {
    const References& references = vm_.references();
    const unsigned width = references.width();
    const auto pointer = [&](std::uint64_t stored) {
      return Address(references.base() + (stored << references.shift()));
    };
    for (std::uint64_t at = kWord; at < bytes; at += width) {
      const auto before = static_cast<std::uint64_t>(memory_.integer(original + at, width, false));
      const auto after = static_cast<std::uint64_t>(memory_.integer(copy + at, width, false));
      if (before != after && copy_of(pointer(before)) != pointer(after)) return false;
    }
    return true;
  }

  bool is_followed_by_object(Address original, const DecodedObject& object) const {
    const Address end = original + object.bytes;
    return object && (copy_of(end) || objects_.decode(end) ||
                      std::ranges::find(plan_.spaces, end, &Space::top) != plan_.spaces.end());
  }

  /// A forwarding pointer replaces a compact header. The thread that copies has the class in a
  /// register.
  const JavaClass* lost_class(Address original, const DecodedObject& copied,
                              std::span<const Address> in_use) const {
    OnlyMatch<const JavaClass*> by_size;
    OnlyMatch<const JavaClass*> by_mark_too;
    for (const Address word : in_use) {
      const JavaClass* type = vm_.classes().at(word);
      if (type == nullptr) continue;
      const DecodedObject object = objects_.decode_as(original, *type);
      if (!is_followed_by_object(original, object)) continue;
      by_size.offer(type);
      const auto is_its_mark = [&](Address each) {
        return each.value() >> objects_.format().mark_class_shift == object.class_key;
      };
      if (std::ranges::any_of(in_use, is_its_mark)) by_mark_too.offer(type);
    }
    if (const auto type = by_size.get() ? by_size.get() : by_mark_too.get()) return *type;
    const bool fits =
        copied && is_followed_by_object(original, objects_.decode_as(original, *copied.java_class));
    return fits ? copied.java_class : nullptr;
  }

  /// G1 forwards an object first and copies it then.
  void finish_copy(Address original, Address copy, std::span<const Address> in_use) {
    const DecodedObject copied = objects_.decode(copy);
    DecodedObject object = is_compact_ && copied ? objects_.decode_as(original, *copied.java_class)
                                                 : objects_.decode(original);
    const bool has_header = copied && object && copied.java_class == object.java_class;
    // Some collectors count in the original's length how much of an array they have scanned.
    if (has_header && is_reference_array(copied) && copied.length > object.length) return;
    if (has_header && is_filled(original, copy, object.bytes) &&
        (!is_compact_ || is_followed_by_object(original, object))) {
      return;
    }
    if (is_compact_) {
      const JavaClass* type = lost_class(original, copied, in_use);
      if (type == nullptr) {
        lost_.insert({original, copy});
        ++heap_.lost_objects;
        return;
      }
      object = objects_.decode_as(original, *type);
    }
    if (object) restore(original, copy, object);
  }

  void restore(Address original, Address copy, const DecodedObject& object) {
    constexpr std::uint64_t kUnlocked = 1;
    if (!restored_.insert(copy).second) return;
    std::vector<std::uint8_t> scratch;
    const Bytes bytes = memory_.bytes(original, object.bytes, scratch);
    std::vector<std::uint8_t> whole(bytes.begin(), bytes.end());
    const std::uint64_t mark =
        kUnlocked | (is_compact_ ? object.class_key << objects_.format().mark_class_shift : 0);
    std::memcpy(whole.data(), &mark, sizeof mark);
    heap_.reassembled.emplace_back(copy, std::move(whole));
  }

  /// From JDK 16 to 23, G1 counts in the copy's length how much of a long array it has scanned.
  void lengthen_copied_arrays() {
    const AddressRange heap = vm_.references().heap_range();
    for_each_word(vm_, evacuated_spaces(vm_, plan_), [&](Address original, std::uint64_t mark) {
      const Address copy = forwardee(mark);
      if (!heap.contains(copy)) return;
      const DecodedObject object = objects_.decode(original);
      if (!is_reference_array(object)) return;
      const DecodedObject copied = objects_.decode(copy);
      // A stale header in an unfilled buffer has the same look, but other elements.
      const std::uint64_t header = object.java_class->fixed_bytes - kWord;
      if (copied && copied.java_class == object.java_class && copied.length < object.length &&
          is_filled(original + header, copy + header, object.bytes - header)) {
        restore(original, copy, object);
      }
    });
  }

  const Vm& vm_;
  const AddressSpace& memory_;
  const ObjectDecoder& objects_;
  PausedHeap& heap_;
  HeapPlan plan_;
  bool is_compact_;
  AddressRange sources_ = span_of_sources();
  std::set<Address> lost_;
  std::set<Address> restored_;
};

}  // namespace

void read_evacuation(const Vm& stored, PausedHeap& heap) {
  EvacuationReader(stored, heap).read();
}

bool has_evacuation_failed(const Vm& stored) {
  // Since compact headers, a bit of the mark says so, and the reserved ones above the age are zero.
  constexpr std::uint64_t kTellingBits = 0x787;
  constexpr std::uint64_t kSelfForwarded = 5;
  const bool has_bit = stored.vm_flags().integer("UseCompactObjectHeaders").has_value();
  const ObjectDecoder& objects = stored.objects();
  bool has_failed = false;
  for_each_word(
      stored, evacuated_spaces(stored, plan_heap(stored)), [&](Address at, std::uint64_t mark) {
        if (has_failed ||
            (has_bit ? (mark & kTellingBits) != kSelfForwarded : forwardee(mark) != at))
          return;
        const DecodedObject object = objects.decode(at);
        const DecodedObject next = objects.decode(at + object.bytes);
        has_failed = object && (!has_bit || (next && (next.mark & kTellingBits & ~4U) == 1));
      });
  return has_failed;
}

Address find_original(const Vm& vm, Address copy) {
  OnlyMatch<Address> original;
  const DecodedObject copied = vm.objects().decode(copy);
  for_each_word(vm, evacuated_spaces(vm, plan_heap(vm)), [&](Address at, std::uint64_t mark) {
    if (forwardee(mark) != copy || at == copy) return;
    // An earlier collection may have sent another object to the same place.
    const JavaClass* type = vm.objects().decode(at).java_class;
    if (type == nullptr || type == copied.java_class) original.offer(at);
  });
  return original.get().value_or(Address());
}

}  // namespace vmcore::hotspot
