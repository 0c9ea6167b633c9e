// Parallel's full collection fills each 512 KiB of the heap as soon as that has been emptied, on
// any thread. An object that crosses such a boundary is moved in pieces. Up to JDK 22 the
// references in an object are rewritten just after it has moved, and later releases rewrite all of
// them first.

#include <algorithm>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/collectors/parallel_compact_tables.hpp"
#include "hotspot/gc/pause/compaction.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kRegionBytes = ParallelCompactTables::kRegionBytes;

class ParallelCompaction {
 public:
  ParallelCompaction(const Vm& vm, const HeapPlan& plan, GcPhase phase, PausedHeap& heap)
      : vm_(vm),
        plan_(plan),
        phase_(phase),
        heap_(heap),
        objects_(vm.objects()),
        forwarding_(vm),
        tables_(vm),
        moves_(vm, plan) {}

  void read() {
    // The old generation is summarized first, and the young one continues it.
    for (const Space& space : plan_.spaces) {
      if (space.generation == Generation::old) read_space(space);
    }
    for (const Space& space : plan_.spaces) {
      if (space.generation != Generation::old) read_space(space);
    }
    place_reassembled();
    const bool is_compacting = phase_ == GcPhase::compact;
    if (is_compacting && !tables_.ends()) {
      moves_.by_new.finish();
      return read_partly_moved(std::move(moves_.by_new), heap_);
    }
    read_partly_adjusted(vm_, plan_, std::move(moves_), progress_,
                         is_compacting ? RootProgress::done : RootProgress::unknown, heap_);
  }

 private:
  void read_space(const Space& space) {
    std::optional<RegionMarks> ends;
    if (const std::optional<MarkBitmap>& bitmap = tables_.ends(); bitmap && !space.used().empty()) {
      Space marked = space;
      marked.tams = space.top;
      ends.emplace(vm_.memory(), *bitmap, marked);
    }
    Address region;
    for_each_mark(vm_, tables_.starts(), space.used(), [&](Address from) {
      const bool is_first = std::exchange(region, tables_.region_start(from)) != region;
      Move move{from, new_address(from, is_first), from};
      move.bytes =
          ends ? ends->next_marked(from) + objects_.format().alignment - from : size_of(move);
      next_ = move.to + move.bytes;
      if (move.bytes == 0) {
        ++heap_.lost_objects;
      } else if (phase_ == GcPhase::compact) {
        locate(move);
      } else {
        add(move);
        // Threads take the old generation by address, and the young one by object.
        if (!ends && is_first) add_stripe(space, from);
      }
    });
    if (!ends && phase_ != GcPhase::compact) add_stripe(space, space.top);
  }

  Address new_address(Address from, bool is_first_in_region) const {
    if (!tables_.ends()) {
      const DecodedObject object = objects_.decode(from);
      const Address to = forwarding_.new_address(object.mark);
      if (phase_ != GcPhase::compact) return to ? to : from;
      if (object && to && !is_overwritten({from, from + kWord}) && to != from) return to;
    }
    const ParallelCompactTables::Region& region = tables_.region_at(from);
    if (!region.destination) return from;  // the dense prefix, in later releases
    const Address anchor = region.destination + region.partial_bytes;
    // Since JDK 24, the objects of one region may go to two spaces. Its own destination is then the
    // start of the second, and the first is filled for as long as objects fit.
    const Space* target = space_at(next_ - 1);
    if (!tables_.ends() && target != nullptr && target != space_at(region.destination)) {
      const std::uint64_t bytes = size_of({from, next_});
      return bytes != 0 && bytes <= target->end - next_ &&
                     tables_.region_at(next_).filled_until > next_
                 ? next_
                 : region.destination;
    }
    if (region.is_full && (is_first_in_region || region.destination == tables_.region_start(from)))
      return region.destination + (from - tables_.region_start(from));
    return is_first_in_region ? anchor : next_;
  }

  const Space* space_at(Address address) const {
    const auto found = std::ranges::upper_bound(plan_.spaces, address, {}, &Space::end);
    return found != plan_.spaces.end() && found->start <= address ? &*found : nullptr;
  }

  void add_stripe(const Space& space, Address first_object) {
    Address& done = stripes_until_;
    if (!space.used().contains(done)) done = space.start;
    for (; done < first_object;) {
      const Address end = std::min(tables_.region_start(done) + kRegionBytes, first_object);
      progress_.unknown.push_back({{std::exchange(done, end), end}});
    }
  }

  /// Whether a region that overlaps `range` has been filled that far, in its own place.
  bool is_overwritten(AddressRange range) const {
    for (Address at = range.begin; at < range.end; at = tables_.region_start(at) + kRegionBytes) {
      const ParallelCompactTables::Region& region = tables_.region_at(at);
      if (at < region.filled_until && (region.shadow_offset == 0 || region.is_claimed)) return true;
    }
    return false;
  }

  /// Where the byte at `offset` of the object is, and for how many bytes that holds.
  AddressRange piece_at(const Move& move, std::uint64_t offset) const {
    const Address to = move.to + offset;
    const ParallelCompactTables::Region& region = tables_.region_at(to);
    const Address start = to < region.filled_until ? to + region.shadow_offset : move.from + offset;
    return {start, start + (tables_.region_start(to) + kRegionBytes - to)};
  }

  std::vector<std::uint8_t> gather(const Move& move, std::uint64_t bytes) const {
    std::vector<std::uint8_t> whole(bytes);
    for (std::uint64_t at = 0; at < bytes;) {
      const AddressRange piece = piece_at(move, at);
      const std::span part = std::span(whole).subspan(at, std::min(piece.size(), bytes - at));
      if (!vm_.memory().try_copy(piece.begin, part)) vm_.memory().fault(piece.begin, part.size());
      at += part.size();
    }
    return whole;
  }

  /// Zero if its header is nowhere.
  std::uint64_t size_of(const Move& move) const {
    const bool stays = phase_ != GcPhase::compact || move.from == move.to;
    const AddressRange head =
        stays ? AddressRange{move.from, move.from + kRegionBytes} : piece_at(move, 0);
    if (head.size() < HeaderFormat::kLongest) {
      const std::vector<std::uint8_t> header = gather(move, HeaderFormat::kLongest);
      const SizeTable::Rule& rule = objects_.rule_at(header.data());
      const std::uint64_t length = load<std::uint32_t>(&header[objects_.format().length_offset()]);
      const std::uint64_t bytes = rule.fixed_bytes + length * rule.element_bytes;
      if (rule.fixed_bytes != SizeTable::kNeedsCare &&
          bytes <= vm_.references().heap_range().end - move.to)
        return align_up(bytes, objects_.format().alignment);
    }
    DecodedObject object = objects_.decode(head.begin);
    if (!stays && head.begin == move.from && forwarding_.new_address(object.mark) != move.to)
      object = objects_.decode(move.to);
    return object ? object.bytes : 0;
  }

  void locate(Move move) {
    const Address end = move.to + move.bytes;
    const ParallelCompactTables::Region& first = tables_.region_at(move.to);
    const bool crosses = tables_.region_start(move.to) != tables_.region_start(end - 1);
    bool has_arrived = true;
    bool is_being_copied = false;
    for (Address at = move.to; at < end; at = tables_.region_start(at) + kRegionBytes) {
      const ParallelCompactTables::Region& region = tables_.region_at(at);
      const Address piece_end = std::min(end, tables_.region_start(at) + kRegionBytes);
      has_arrived = has_arrived && piece_end <= region.filled_until &&
                    region.shadow_offset == first.shadow_offset;
      // Only a copy onto the source itself destroys it.
      is_being_copied |= region.is_being_filled && region.shadow_offset == 0 &&
                         region.filled_until == at &&
                         move.from + (at - move.to) - at < piece_end - at;
    }
    if (has_arrived) {
      move.now = move.to + first.shadow_offset;
      // The references of an object that was moved in pieces are rewritten last of all.
      crosses ? add_unknown(move, false) : add_done(move);
    } else if (move.from == move.to) {
      add_unknown(move, !crosses);
    } else if (is_being_copied && !crosses) {
      locate_sliding(move);
    } else if (is_being_copied ||
               (crosses && is_overwritten({move.from, move.from + move.bytes}))) {
      split_.push_back({move, gather(move, move.bytes), is_being_copied});
    } else {
      const bool is_gone =
          !tables_.ends() && forwarding_.new_address(objects_.decode(move.from).mark) != move.to;
      if (is_gone) move.now = move.to;
      add(move);
    }
  }

  void locate_sliding(Move move) {
    const DecodedObject original = objects_.decode(move.from);
    const DecodedObject copy = objects_.decode(move.to);
    const bool is_untouched = tables_.ends()
                                  ? !copy || copy.bytes != move.bytes
                                  : original && forwarding_.new_address(original.mark) == move.to;
    if (is_untouched) {
      // memmove stores the first bytes of a long copy last, so the old header outlasts the fields.
      if (is_inside_copy(move)) heap_.in_flight.push_back({move.from, move.from + move.bytes});
      return add(move);
    }
    move.now = move.to;
    heap_.in_flight.push_back({move.now, move.now + move.bytes});
    add_unknown(move, false);
  }

  bool is_inside_copy(const Move& move) const {
    const AddressRange body{move.from + 1, move.to + move.bytes};
    return std::ranges::any_of(read_gc_threads(vm_), [&](const GcThread& thread) {
      return std::ranges::any_of(thread.registers,
                                 [&](Address each) { return body.contains(each); });
    });
  }

  void add(const Move& move) {
    moves_.add(move);
    if (!occupied_.empty() && occupied_.back().end == move.now) {
      occupied_.back().end += move.bytes;
    } else {
      occupied_.push_back({move.now, move.now + move.bytes});
    }
  }

  void add_done(const Move& move) {
    add(move);
    std::vector<AddressRange>& done = progress_.done;
    if (done.empty() || done.back().end != move.now) done.push_back({move.now, move.now});
    done.back().end += move.bytes;
  }

  /// The objects of one region that stay in place are rewritten in order.
  void add_unknown(const Move& move, bool joins_region) {
    add(move);
    std::vector<AdjustUnit>& units = progress_.unknown;
    const bool joins =
        joins_region && last_unit_is_open_ &&
        tables_.region_start(units.back().slots.begin) == tables_.region_start(move.now);
    if (!joins) units.push_back({{move.now, move.now}});
    units.back().slots.end = move.now + move.bytes;
    last_unit_is_open_ = joins_region;
  }

  /// Each takes room that no live object has, since its own two places are partly taken.
  void place_reassembled() {
    if (split_.empty()) return;
    std::ranges::sort(occupied_, {}, &AddressRange::begin);
    std::vector<AddressRange> gaps;
    auto taken = occupied_.begin();
    Address free;
    for (const Space& space : plan_.spaces) {
      free = std::max(free, space.start);
      for (; taken != occupied_.end() && taken->begin < space.end; ++taken) {
        gaps.push_back({free, taken->begin});
        free = std::max(free, taken->end);
      }
      gaps.push_back({free, space.end});
    }
    std::ranges::sort(gaps, std::greater(), &AddressRange::size);
    for (auto& [move, bytes, is_in_flight] : split_) {
      const auto gap = std::ranges::find_if(
          gaps, [&, size = move.bytes](AddressRange each) { return each.size() >= size; });
      if (gap == gaps.end()) {
        ++heap_.lost_objects;
        continue;
      }
      gap->end = gap->end - move.bytes;
      move.now = gap->end;
      moves_.add(move);
      if (is_in_flight) heap_.in_flight.push_back({move.now, move.now + move.bytes});
      heap_.reassembled.emplace_back(move.now, std::move(bytes));
    }
  }

  struct Split {
    Move move;
    std::vector<std::uint8_t> bytes;
    bool is_in_flight;
  };

  const Vm& vm_;
  const HeapPlan& plan_;
  GcPhase phase_;
  PausedHeap& heap_;
  const ObjectDecoder& objects_;
  FullGcForwarding forwarding_;
  ParallelCompactTables tables_;
  Moves moves_;
  AdjustProgress progress_;
  Address next_;  // the new address that follows the last object's
  Address stripes_until_;
  bool last_unit_is_open_ = false;
  std::vector<AddressRange> occupied_;
  std::vector<Split> split_;
};

}  // namespace

GcPhase parallel_full_gc_phase(std::string_view title) {
  constexpr std::array<std::pair<std::string_view, GcPhase>, 8> kTitles{{
      {"pre compact", GcPhase::mark},
      {"marking phase", GcPhase::mark},
      {"summary phase", GcPhase::compute_addresses},
      {"forward", GcPhase::compute_addresses},
      {"adjust roots", GcPhase::adjust_pointers},
      {"adjust pointers", GcPhase::adjust_pointers},
      {"compaction phase", GcPhase::compact},
      {"post compact", GcPhase::cleanup},
  }};
  const auto is_same_letter = [](char one, char lower) { return std::tolower(one) == lower; };
  for (const auto& [known, phase] : kTitles) {
    if (std::ranges::equal(title, known, is_same_letter)) return phase;
  }
  return numbered_full_gc_phase(title);
}

void read_parallel_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                              PausedHeap& heap) {
  if (stored.vm_flags().integer("UseParallelOldGC") == 0)
    return read_serial_compaction(stored, plan, phase, heap);
  ParallelCompaction(stored, plan, phase, heap).read();
}

}  // namespace vmcore::hotspot
