#include "openj9/heap/space_walker.hpp"

#include <algorithm>
#include <bit>

#include "base/prefetch.hpp"
#include "openj9/heap/usual_scan.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore::openj9 {

void SpaceWalker::forget() {
  count_ = 0;
  skipped_.clear();
}

void SpaceWalker::add(Address address, const ObjectHeader& header) {
  if (count_ == objects_.size()) objects_.resize(2 * count_ + 1024);
  objects_[count_++] = {address, header.bytes, header.java_class->id};
}

AddressRange SpaceWalker::next_buffer(const Space& space, Address address) const {
  const auto found = std::ranges::upper_bound(
      plan_.buffers, address, {}, [](const OpenBuffer& each) { return each.range.end; });
  return found != plan_.buffers.end() && found->range.begin < space.top
             ? AddressRange{found->range.begin, std::min(found->range.end, space.top)}
             : AddressRange{space.top, space.top};
}

Address SpaceWalker::walk(const Space& space, AddressRange range) {
  forget();
  if (space.packing == Packing::linear) return walk_linear(space, range, false);
  space.packing == Packing::marked ? walk_marked(space, range) : walk_cells(space);
  return range.end;
}

AddressRange SpaceWalker::walk_from_guess(const Space& space, AddressRange range) {
  constexpr std::uint64_t kSearchBytes = 4096;
  constexpr unsigned kConvincingChain = 4;
  forget();
  const Address bound = next_buffer(space, range.begin).begin;
  const AddressRange search{range.begin, std::min({range.begin + kSearchBytes, range.end, bound})};
  const Address first = blocks_.find_chain(search, bound, kConvincingChain);
  const Address end = first < search.end ? walk_linear(space, {first, range.end}, true) : Address();
  return end ? AddressRange{first, end} : AddressRange();
}

/// Takes the usual objects, up to the first that is not.
Address SpaceWalker::scan(Address cursor, Address stop, Address bound) {
  const Bytes bytes = vm_.memory().view(cursor);
  if (bytes.size() <= SizeTable::kLongestHeader) return cursor;
  const std::uint64_t size = std::min(stop - cursor, bytes.size() - SizeTable::kLongestHeader);
  const std::uint64_t most = count_ + size / kWord + 1;
  if (objects_.size() < most) objects_.resize(most);
  const UsualScan found =
      scan_usual_objects(sizes_, {cursor, bytes.data(), size, bound - cursor}, &objects_[count_]);
  count_ += found.objects;
  return cursor + found.bytes;
}

bool SpaceWalker::last_is_array_up_to(Address end) const {
  if (count_ == 0) return false;
  const HeapObject& last = objects_[count_ - 1];
  return last.address + last.bytes == end && vm_.classes()[last.class_id].is_array;
}

Address SpaceWalker::walk_linear(const Space& space, AddressRange range, bool gives_up) {
  Address cursor = range.begin;
  AddressRange buffer = next_buffer(space, cursor);
  // What follows an array shows whether its length is right, so that is read too.
  const auto may_be_overlong = [&] {
    return cursor < buffer.begin && last_is_array_up_to(cursor) &&
           blocks_.at(cursor, buffer.begin).room == 0;
  };
  while (cursor < range.end || may_be_overlong()) {
    if (cursor >= buffer.begin) {
      cursor = buffer.end;
      buffer = next_buffer(space, cursor);
      continue;
    }
    const Address stop = std::min(range.end, buffer.begin);
    if (cursor < stop) {
      cursor = scan(cursor, stop, buffer.begin);
      if (cursor >= stop) continue;
    }
    // A buffer that was given back is a hole, even while its thread still points to it.
    Block block = blocks_.at(cursor, space.top);
    if (block.object && block.room > buffer.begin - cursor) block = {};
    if (block.room == 0 && gives_up) return {};
    if (block.object) add(cursor, *block.object);
    cursor = block.room != 0 ? cursor + block.room : resume_after(cursor, buffer.begin);
    if (cursor > buffer.begin) buffer = next_buffer(space, cursor);
  }
  return cursor;
}

Address SpaceWalker::resume_after(Address damage, Address bound) {
  constexpr unsigned kConvincingChain = 3;
  Address next = blocks_.find_chain({damage + kWord, bound}, bound, kConvincingChain);
  // The fault may lie with the array before: then objects inside it lead to the same place, or
  // what is left is too small for an object.
  if (last_is_array_up_to(damage)) {
    const Address array = objects_[count_ - 1].address;
    const Address swallowed = blocks_.find_leading_to({array + 2 * kWord, damage}, next);
    if (swallowed || next - damage < vm_.objects().padded(0)) {
      --count_;
      damage = array;
      if (swallowed) next = swallowed;
    }
  }
  skipped_.push_back({damage, next});
  return next;
}

void SpaceWalker::walk_marked(const Space& space, AddressRange range) {
  constexpr std::uint64_t kBytesPerWord = 64 * kWord;
  MemoryWindow headers(vm_.memory());
  const std::uint64_t first = range.begin - plan_.marked_from;
  std::vector<std::uint8_t> scratch;
  Bytes marks;
  if (!vm_.findings().attempt("the mark map", [&] {
        marks = vm_.memory().bytes(
            plan_.mark_bits + first / kBytesPerWord * kWord,
            align_up(first % kBytesPerWord + range.size(), kBytesPerWord) / 64, scratch);
      })) {
    return skipped_.push_back(range);
  }
  if (objects_.size() <= range.size() / kWord) objects_.resize(range.size() / kWord + 1);
  Address reached;
  for (std::size_t word = 0; word < marks.size() / kWord; ++word) {
    const Address base = range.begin - first % kBytesPerWord + word * kBytesPerWord;
    for (auto bits = load<std::uint64_t>(&marks[word * kWord]); bits != 0; bits &= bits - 1) {
      const Address address = base + std::countr_zero(bits) * kWord;
      if (!range.contains(address)) continue;
      if (address < reached) skipped_.push_back({objects_[--count_].address, address});
      HeapObject& object = objects_[count_];
      const std::uint8_t* header = headers.find(address, SizeTable::kLongestHeader);
      load_early(header + 4 * kBytesPerWord * static_cast<std::uint64_t>(header != nullptr));
      if (header != nullptr && sizes_.view().decode(header, object) &&
          object.bytes <= space.top - address) {
        object.address = address;
        reached = address + objects_[count_++].bytes;
        continue;
      }
      const Block block = blocks_.at(address, space.top);
      if (block.object) add(address, *block.object);
      if (block.room == 0) skipped_.push_back({address, address + kWord});
      reached = block.object ? address + block.room : Address();
    }
  }
}

/// A large object has one cell, which is the whole space.
void SpaceWalker::walk_cells(const Space& space) {
  const std::uint64_t cell = space.cell_bytes != 0 ? space.cell_bytes : space.used().size();
  MemoryWindow headers(vm_.memory());
  AddressRange buffer = next_buffer(space, space.start);
  for (Address cursor = space.start; cursor < space.top;) {
    std::uint64_t room = cell;
    const std::uint8_t* header = headers.find(cursor, SizeTable::kLongestHeader);
    if (count_ == objects_.size()) objects_.resize(2 * count_ + 1024);
    if (cursor >= buffer.begin) {
      room = buffer.end > cursor ? buffer.end - cursor : 0;
      buffer = next_buffer(space, buffer.end);
    } else if (HeapObject& object = objects_[count_];
               header != nullptr && sizes_.view().decode(header, object) && object.bytes <= cell) {
      objects_[count_++].address = cursor;
    } else if (const Block block = blocks_.at(cursor, space.top);
               !block.object && block.room != 0) {
      room = block.room;
    } else if (block.object && block.room <= cell) {
      add(cursor, *block.object);
    } else {
      if (vm_.memory().view(cursor).empty()) {
        const std::vector<Segment> gaps = vm_.memory().gaps({cursor, space.top});
        if (!gaps.empty()) room = std::max(cell, (gaps.front().range.end - cursor) / cell * cell);
      }
      if (skipped_.empty() || skipped_.back().end != cursor) skipped_.push_back({cursor, cursor});
      skipped_.back().end += room;
    }
    cursor += (room + cell - 1) / cell * cell;
  }
}

}  // namespace vmcore::openj9
