#include "hotspot/gc/walk/space_walker.hpp"

#include <algorithm>
#include <utility>

#include "hotspot/gc/walk/fast_scan.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {

SpaceWalker::SpaceWalker(const Vm& vm, const HeapPlan& plan, const Space& space, Deliver deliver,
                         Skip skip)
    : vm_(vm),
      plan_(plan),
      space_(space),
      objects_(vm.objects()),
      finder_(vm, plan, space),
      deliver_(std::move(deliver)),
      skip_(std::move(skip)) {}

Address SpaceWalker::walk(AddressRange range) {
  Address cursor = range.begin;
  if (space_.packing == Packing::humongous) {
    walk_humongous();
    cursor = space_.top;
  }
  if (cursor < space_.tams) cursor = walk_marked(cursor, std::min(range.end, space_.tams));
  for (auto buffer = std::ranges::lower_bound(plan_.tlabs, cursor, {}, &Tlab::top);
       cursor < std::min(range.end, space_.top); ++buffer) {
    if (buffer == plan_.tlabs.end() || buffer->top >= space_.top) {
      cursor = walk_linear(cursor, range.end, space_.top);
      break;
    }
    cursor = walk_linear(cursor, std::min(range.end, buffer->top), buffer->top);
    if (cursor >= buffer->top) cursor = std::max(cursor, std::min(buffer->end, space_.top));
  }
  if (count_ != 0) deliver_(std::span(batch_).first(std::exchange(count_, 0)));
  return cursor;
}

bool SpaceWalker::read_marks(std::optional<RegionMarks>& marks) const {
  return space_.start < space_.tams &&
         vm_.findings().attempt(
             "G1's mark bitmap", [&] { marks.emplace(vm_.memory(), *plan_.bitmap, space_); });
}

void SpaceWalker::walk_humongous() {
  std::optional<RegionMarks> marks;
  if (read_marks(marks) && marks->next_marked(space_.start) != space_.start) return;
  const Space* last = &space_;
  while (last != &plan_.spaces.back() && last[1].kind == RegionKind::humongous_continued &&
         last[1].start == last->end) {
    ++last;
  }
  const DecodedObject object = objects_.decode(space_.start);
  const Address end = space_.start + object.bytes;
  // Fillers pad the last region, unless there is no room for one.
  const auto is_padding = [&](AddressRange rest) {
    return rest.size() < 2 * kWord || vm_.memory().view(rest.begin).empty() ||
           finder_.find_leading_to({rest.begin, rest.begin + 1}, rest.end);
  };
  if (!object || end > last->top || !is_padding({end, last->top}))
    return skip_({space_.start, last->top});
  batch_[count_++] = {space_.start, object.bytes, object.java_class->id};
}

Address SpaceWalker::walk_marked(Address cursor, Address stop) {
  std::optional<RegionMarks> marks;
  if (!read_marks(marks)) return cursor;
  // Marks that were listed are wasted when a scan ends early, so each is sized by those before.
  std::size_t most_objects = 1;
  for (cursor = marks->next_marked(cursor); cursor < stop;) {
    make_room();
    const std::size_t before = count_;
    Address next = scan(cursor, stop, &*marks, most_objects);
    most_objects = most_objects / 2 + 2 * (count_ - before) + 1;
    if (next == cursor) {
      next = marks->next_marked(cursor + objects_.format().alignment);
      // A failed evacuation on JDK 8 leaves marks of an earlier age inside the objects it keeps.
      const DecodedObject object = objects_.decode(cursor);
      if (object && next - cursor < object.bytes && object.bytes <= space_.tams - cursor &&
          !objects_.decode(next))
        next = marks->next_marked(cursor + object.bytes);
      const Address end = step(cursor, next);
      const bool is_cut_short =
          end && end != next && last_is_array() && !finder_.may_be_dead_object({end, next});
      if (is_cut_short) --count_;
      if (!end || is_cut_short) skip_({cursor, next});
    }
    cursor = next;
  }
  return cursor;
}

Address SpaceWalker::walk_linear(Address cursor, Address stop, Address bound) {
  while (cursor < stop) {
    make_room();
    Address next = scan(cursor, stop);
    if (next == cursor) next = step(cursor, bound);
    if (!next) {
      next = resume_after(cursor, stop, bound);
    } else if (last_is_array()) {
      // A wrong length can also end exactly at a later object. Not so checked is an int[],
      // which may be a filler that rightly covers dead objects.
      const HeapObject& last = batch_[count_ - 1];
      if (last.bytes >= kLargeObjectBytes && last.address == cursor &&
          vm_.classes()[last.class_id].element_kind != JavaKind::int32 &&
          finder_.ends_in_objects({cursor, next})) {
        if (const Address swallowed = retract_overlong_array(next)) next = swallowed;
      }
    }
    cursor = next;
  }
  return cursor;
}

Address SpaceWalker::scan(Address cursor, Address stop, const RegionMarks* marks,
                          std::size_t most_objects) {
  // Free chunks show only in the mark word, which the hot loop ignores.
  if (space_.packing == Packing::free_list) return cursor;
  const Bytes bytes = vm_.memory().view(cursor);
  if (bytes.size() <= HeaderFormat::kLongest) return cursor;
  const ScanWindow window{cursor, bytes.data(),
                          std::min(stop - cursor, bytes.size() - HeaderFormat::kLongest)};
  const std::size_t room = std::min(batch_.size() - count_, most_objects);
  const ScanResult found =
      scan_objects(objects_, window, marks, std::span(batch_).subspan(count_, room));
  count_ += found.objects;
  return cursor + found.bytes;
}

Address SpaceWalker::step(Address cursor, Address bound) {
  if (const std::uint64_t free = finder_.free_chunk_bytes(cursor);
      free != 0 && free <= bound - cursor && !is_inside_object(cursor, bound)) {
    free_bytes_ += free;
    return cursor + free;
  }
  const DecodedObject object = objects_.decode(cursor);
  const std::uint64_t block = finder_.block_bytes(object.bytes);
  if (!object || block > bound - cursor) return {};
  batch_[count_++] = {cursor, object.bytes, object.java_class->id};
  return cursor + block;
}

/// After an array with a wrong length, the middle of an object can pass for a free chunk. Then
/// objects run from inside the array to beyond the chunk's start.
bool SpaceWalker::is_inside_object(Address chunk, Address bound) const {
  constexpr std::uint64_t kLookBackBytes = 256;
  constexpr unsigned kChain = 16;
  if (!last_is_array()) return false;
  const HeapObject& array = batch_[count_ - 1];
  if (array.address + array.bytes != chunk || array.bytes < kLargeObjectBytes ||
      vm_.classes()[array.class_id].element_kind == JavaKind::int32)
    return false;
  const Address first = finder_.find({chunk - kLookBackBytes, chunk}, bound, kChain);
  // Numbers pass for free chunks too easily to count as evidence.
  return first < chunk && objects_.decode(first);
}

Address SpaceWalker::resume_after(Address damage, Address stop, Address bound) {
  constexpr unsigned kConvincingChain = 3;
  const Address next =
      finder_.find({damage + objects_.format().alignment, stop}, bound, kConvincingChain);
  // The fault may lie with the array before: then objects inside it lead to the same place.
  if (last_is_array()) {
    const HeapObject array = batch_[count_ - 1];
    if (const Address swallowed = retract_overlong_array(next)) return swallowed;
    // No object is this small, so it is the rest of the array.
    if (array.address + array.bytes == damage &&
        next - damage < objects_.format().smallest_object() && next != stop) {
      damage = batch_[--count_].address;
    }
  }
  skip_({damage, next});
  return next;
}

/// Takes back the last object, an array, if it covers objects that lead to `goal`, and returns
/// the first of them.
Address SpaceWalker::retract_overlong_array(Address goal) {
  const HeapObject array = batch_[count_ - 1];
  const JavaClass& type = vm_.classes()[array.class_id];
  const Address first = finder_.find_leading_to(
      {array.address + type.fixed_bytes, array.address + array.bytes}, goal);
  if (!first) return {};
  // A new array may end just after the mark of a stale object, in a block that is not yet cleared.
  constexpr std::uint64_t kUnlocked = 1;
  if (first + kWord == array.address + array.bytes &&
      (objects_.decode(first).mark & 3) != kUnlocked)
    return {};
  --count_;
  skip_({array.address, first});
  return first;
}

bool SpaceWalker::last_is_array() const {
  return count_ != 0 && vm_.classes()[batch_[count_ - 1].class_id].is_array;
}

/// The last object stays behind, since the next step may show that its length is wrong.
void SpaceWalker::make_room() {
  constexpr std::size_t kDeliverAt = 128;
  if (count_ < kDeliverAt) return;
  deliver_(std::span(batch_).first(count_ - 1));
  batch_[0] = batch_[count_ - 1];
  count_ = 1;
}

}  // namespace vmcore::hotspot
