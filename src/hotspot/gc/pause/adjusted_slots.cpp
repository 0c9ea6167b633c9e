#include "hotspot/gc/pause/adjusted_slots.hpp"

#include <algorithm>

#include "model/reference_decoder.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {
namespace {

/// The slots of a unit below `new_until` hold new addresses, and those from `old_from` old ones.
struct Cut {
  AddressRange slots;
  Address new_until = slots.begin;
  Address old_from = slots.end;
  bool is_uniform = false;  ///< no thread is at work in it, so all its slots are alike

  bool has_new() const { return new_until != slots.begin; }
  bool has_old() const { return old_from != slots.end; }
  AddressRange undecided() const { return {new_until, old_from}; }

  void learn(Address slot, bool is_new) {
    if (is_new) {
      new_until = is_uniform ? old_from : slot + 1;
    } else {
      old_from = is_uniform ? new_until : slot;
    }
  }
};

/// One reading of an ambiguous slot.
struct Candidate {
  Address target;
  Address slot;
  std::uint32_t cut;
  bool is_new;
};

class AdjustSolver {
 public:
  AdjustSolver(const Vm& vm, const HeapPlan& plan, SlotReadings& readings,
               const AdjustProgress& progress)
      : vm_(vm), plan_(plan), readings_(readings), progress_(progress) {}

  AdjustedSlots solve(std::span<const Address> rooted, std::span<const Address> in_use) {
    for (const AdjustUnit& unit : progress_.unknown) {
      const bool is_ahead = unit.follows_previous && !cuts_.empty() && cuts_.back().has_old();
      Cut& cut = cuts_.emplace_back(Cut{unit.slots});
      is_ahead ? cut.learn(unit.slots.begin, false) : read_evidence(cut);
    }
    for (Cut& cut : cuts_) {
      const auto held = std::ranges::lower_bound(in_use, cut.slots.begin);
      cut.is_uniform = held == in_use.end() || !cut.slots.contains(*held);
      if (cut.is_uniform && cut.has_new() != cut.has_old()) cut.learn(Address(), cut.has_new());
    }
    follow_order();
    list_candidates();
    if (!candidates_.empty()) {
      drop_referenced(rooted);
      constexpr int kMostRounds = 64;
      for (int round = 0; round < kMostRounds && give_each_object_a_referrer(); ++round) {
        follow_order();
        // A chain of units is settled from one of its ends, which may be either.
        std::ranges::reverse(candidates_);
      }
    }
    for (Cut& cut : cuts_) cut_at_cursor(cut, in_use);
    AdjustedSlots result{adjusted_slots(), std::ranges::any_of(cuts_, &Cut::has_new)};
    for_each_ambiguous([&](std::uint32_t, Address, const Readings&) { ++result.doubtful; });
    return result;
  }

 private:
  void read_evidence(Cut& cut) {
    // The end of a unit shows at once that all of it is done.
    constexpr std::uint64_t kTailBytes = 4096;
    const auto scan = [&](AddressRange slots) {
      readings_.for_each(slots, [&](Address slot, Address pointer, TypeId expected) {
        const Readings readings = readings_.of(pointer, expected);
        if (readings.is_only_new() || readings.is_only_old())
          cut.learn(slot, readings.is_only_new());
        return !readings.is_only_old();
      });
    };
    const Address tail = cut.slots.end - std::min(kTailBytes, cut.slots.size());
    scan({tail, cut.slots.end});
    if (!cut.has_new()) scan({cut.slots.begin, tail});
    if (!cut.has_old()) return;
    // A Reference's referent and a class's statics are rewritten out of their order.
    constexpr std::uint64_t kNearBytes = 256;
    readings_.for_each({cut.old_from, std::min(cut.old_from + kNearBytes, cut.slots.end)},
                       [&](Address slot, Address pointer, TypeId expected) {
                         if (readings_.of(pointer, expected).is_only_new())
                           early_.push_back({slot, slot + 1});
                         return true;
                       });
    // So are a stack chunk's fields, which come after its frames.
    const AddressRange stack = readings_.stack_after_field(cut.old_from);
    if (stack.empty()) return;
    Address new_until = stack.begin;
    readings_.for_each(stack, [&](Address slot, Address pointer, TypeId expected) {
      if (readings_.of(pointer, expected).is_only_new()) new_until = slot + 1;
      return true;
    });
    if (new_until != stack.begin) early_.push_back({stack.begin, new_until});
  }

  /// A thread that is rewriting an array has a pointer to the element that it is at, or to the
  /// next.
  void cut_at_cursor(Cut& cut, std::span<const Address> in_use) const {
    // The bounds of a thread's task may lie in an array too.
    constexpr std::uint64_t kTaskAlignment = 4096;
    const unsigned width = vm_.reference_bytes();
    std::vector<Address> cursors;
    for (auto each = std::ranges::lower_bound(in_use, cut.new_until);
         each != in_use.end() && *each < cut.old_from; ++each) {
      const Address start = readings_.moves().starts.previous(*each, cut.slots.begin);
      const DecodedObject array = vm_.objects().decode(start);
      if (!array || !array.java_class->is_array ||
          array.java_class->element_kind != JavaKind::reference)
        continue;
      const AddressRange later_elements{start + element_offset(*array.java_class, 1),
                                        start + element_offset(*array.java_class, array.length)};
      if (later_elements.contains(*each) && each->value() % width == 0 &&
          each->value() % kTaskAlignment != 0)
        cursors.push_back(*each);
    }
    if (cursors.empty() || cursors.back() - cursors.front() > width) return;
    cut.new_until = std::max(cut.new_until, cursors.front() - width);
    cut.old_from = std::min(cut.old_from, cursors.back() + width);
  }

  void follow_order() {
    for (std::size_t i = cuts_.size(); i-- > 1;) {
      if (progress_.unknown[i].follows_previous && cuts_[i].has_new())
        cuts_[i - 1].new_until = cuts_[i - 1].old_from;
    }
    for (std::size_t i = 1; i < cuts_.size(); ++i) {
      if (progress_.unknown[i].follows_previous && cuts_[i - 1].has_old())
        cuts_[i].old_from = cuts_[i].new_until;
    }
  }

  template <class Visit>
  void for_each_ambiguous(const Visit& visit) {
    for (std::uint32_t cut = 0; cut < cuts_.size(); ++cut) {
      if (cuts_[cut].undecided().empty()) continue;
      const Address first(align_up(cuts_[cut].new_until.value(), vm_.reference_bytes()));
      readings_.for_each({first, cuts_[cut].old_from},
                         [&](Address slot, Address pointer, TypeId expected) {
                           const Readings readings = readings_.of(pointer, expected);
                           if (readings.is_ambiguous()) visit(cut, slot, readings);
                           return true;
                         });
    }
  }

  void list_candidates() {
    for_each_ambiguous([&](std::uint32_t cut, Address slot, const Readings& readings) {
      candidates_.push_back({readings.as_old, slot, cut, false});
      candidates_.push_back({readings.as_new, slot, cut, true});
    });
    vm_.log()("{} references fit both before and after adjusting", candidates_.size() / 2);
  }

  /// With the undecided slots as old.
  RangeMap adjusted_slots() const {
    RangeMap slots;
    for (const AddressRange done : progress_.done) slots.add(done);
    for (const Cut& cut : cuts_) slots.add({cut.slots.begin, cut.new_until});
    for (const AddressRange early : early_) slots.add(early);
    slots.finish();
    return slots;
  }

  /// Keeps the candidates whose target has no other referrer, in the order of their targets.
  void drop_referenced(std::span<const Address> rooted) {
    const std::vector<HeapRegion> spaces = whole_spaces(plan_);
    ObjectStarts referenced(vm_.memory(), spaces);
    for (const Address object : rooted) referenced.claim(object);
    const RangeMap adjusted = adjusted_slots();
    RangeMap undecided;
    for (const Cut& cut : cuts_) undecided.add(cut.undecided());
    undecided.finish();
    ObjectStarts targets(vm_.memory(), spaces);
    for (const Candidate& each : candidates_) targets.claim(each.target);
    const Moves& moves = readings_.moves();
    const unsigned jobs = available_cpus();
    std::vector<std::optional<SlotReadings>> by_worker(jobs);
    const AddressRange heap{spaces.front().start, spaces.back().end};
    constexpr std::uint64_t kPieceBytes = 16U << 20;
    parallel_for(heap.size() / kPieceBytes + 1, jobs, [&](std::size_t piece, unsigned worker) {
      std::optional<SlotReadings>& own = by_worker[worker];
      if (!own) own.emplace(vm_, moves);
      const Address begin = heap.begin + piece * kPieceBytes;
      own->for_each({begin, begin + kPieceBytes},
                    [&](Address slot, Address pointer, TypeId expected) {
                      const bool is_new = static_cast<bool>(adjusted.find(slot));
                      if (!targets.contains((is_new ? moves.by_new : moves.by_old).find(pointer)))
                        return true;
                      const Readings readings = own->of(pointer, expected);
                      if (!undecided.find(slot) || !readings.is_ambiguous())
                        referenced.claim(is_new ? readings.as_new : readings.as_old);
                      return true;
                    });
    });
    // The collector keeps some dead space as fillers, which nothing refers to.
    const auto may_be_filler = [&](Address object) {
      const JavaClass* type = vm_.objects().decode(object).java_class;
      return type == nullptr || type->super == nullptr ||
             type->name == "jdk.internal.vm.FillerObject" ||
             (type->is_array && type->element_kind == JavaKind::int32 && has_unnamed_fillers_);
    };
    std::erase_if(candidates_, [&](const Candidate& each) {
      return referenced.contains(each.target) || may_be_filler(each.target);
    });
    std::ranges::sort(candidates_, {},
                      [](const Candidate& each) { return std::pair(each.target, each.slot); });
  }

  /// Returns whether anything was learnt.
  bool give_each_object_a_referrer() {
    bool has_learnt = false;
    for (auto first = candidates_.begin(); first != candidates_.end();) {
      const auto last = std::find_if(first, candidates_.end(), [&](const Candidate& each) {
        return each.target != first->target;
      });
      if (const std::optional<Candidate> needed = only_way({first, last})) {
        cuts_[needed->cut].learn(needed->slot, needed->is_new);
        has_learnt = true;
      }
      first = last;
    }
    return has_learnt;
  }

  /// The least that must be true for one of `ways` to refer to their target, unless one is known
  /// to, or there is a choice.
  std::optional<Candidate> only_way(std::span<const Candidate> ways) const {
    std::optional<Candidate> least;
    for (const Candidate& way : ways) {
      const Cut& cut = cuts_[way.cut];
      if (!cut.undecided().contains(way.slot)) {
        if (way.is_new == (way.slot < cut.new_until)) return std::nullopt;
      } else if (least && (least->cut != way.cut || least->is_new != way.is_new)) {
        return std::nullopt;
      } else if (!least || way.is_new == (way.slot < least->slot)) {
        least = way;
      }
    }
    return least;
  }

  const Vm& vm_;
  const HeapPlan& plan_;
  SlotReadings& readings_;
  const AdjustProgress& progress_;
  bool has_unnamed_fillers_ = vm_.classes().boot_class("jdk.internal.vm.FillerObject") == nullptr;
  std::vector<Cut> cuts_;
  std::vector<AddressRange> early_;  // slots past their unit's cut that hold new addresses
  std::vector<Candidate> candidates_;
};

}  // namespace

void AdjustProgress::add_unknown(AddressRange slots) {
  constexpr std::uint64_t kUnitBytes = 1U << 20;
  for (Address at = slots.begin; at < slots.end; at += kUnitBytes)
    unknown.push_back({{at, std::min(at + kUnitBytes, slots.end)}, at != slots.begin});
}

AdjustedSlots find_adjusted_slots(const Vm& stored, const HeapPlan& plan, SlotReadings& readings,
                                  const AdjustProgress& progress, std::span<const Address> rooted,
                                  std::span<const Address> in_use) {
  return AdjustSolver(stored, plan, readings, progress).solve(rooted, in_use);
}

}  // namespace vmcore::hotspot
