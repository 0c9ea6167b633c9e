// The part of HeapTrace that says why references led to no object.

#include "hotspot/gc/trace/heap_trace.hpp"
#include "hotspot/gc/walk/walk_findings.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {

void HeapTrace::explain_gaps() {
  explain_roots();
  LinkScanner scanner(maps_);
  list(1, [&](unsigned /*worker*/, std::span<const HeapObject> objects) {
    for (const HeapObject& object : objects) explain_links(object, scanner);
  });
  find_references_into_garbage();
  report_damaged_objects();
}

void HeapTrace::explain_roots() {
  for (const Root& root : roots_) {
    const bool may_be_uncleared = root.strength != Strength::strong && plan_.may_hold_stale_garbage;
    if (root.conservative || may_be_uncleared || starts_.contains(root.object)) continue;
    explain(root.object, [&] {
      Referrer referrer{root.slot,
                        fmt::format("a {} root of \"{}\"", name_of(root.kind), root.owner),
                        benign_cause_of(Address())};
      // The collector updates the stacks of waiting threads while other threads run.
      if (is_busy_ && root.thread) referrer.benign_cause = kDuringCollection;
      return referrer;
    });
  }
}

void HeapTrace::explain_links(const HeapObject& holder, LinkScanner& scanner) {
  scanner.scan(holder, [&](const Link& link) {
    if (starts_.contains(link.target)) [[likely]]
      return;
    const bool may_be_uncleared = link.strength != Strength::strong && plan_.may_hold_stale_garbage;
    if (may_be_uncleared || (link.hidden != nullptr && link.hidden->conservative)) return;
    explain(link.target, [&] {
      const Address slot = link.offset != 0 ? holder.address + link.offset : Address();
      return Referrer{
          link.hidden != nullptr ? link.hidden->slot : slot,
          fmt::format("the {} at {}", vm_.classes()[holder.class_id].name, holder.address),
          benign_cause_of(holder.address)};
    });
  });
}

void HeapTrace::explain(Address target, const std::function<Referrer()>& referrer) {
  const auto known = damaged_.find(target);
  if ((known != damaged_.end() && !known->second.benign_cause) || ++explained_ > Limits::kSuspects)
    return;
  Referrer from = referrer();
  const bool may_be_object = target.value() % vm_.objects().format().alignment == 0 &&
                             !ranges_.around(target).empty() && !object_containing(target);
  if (may_be_object) {
    if (known == damaged_.end() || !from.benign_cause)
      damaged_.insert_or_assign(target, std::move(from));
    return;
  }
  report_bad_reference(target, from);
}

void HeapTrace::report_bad_reference(Address target, const Referrer& from) {
  Finding finding{FindingKind::bad_reference, Severity::corrupt, from.slot ? from.slot : target,
                  fmt::format("{} refers to {}, where no object starts", from.description, target)};
  if (from.benign_cause) from.benign_cause->apply(finding);
  findings_.add(std::move(finding));
}

void HeapTrace::find_references_into_garbage() {
  if (ignores_tops(vm_)) return;
  std::optional<StoredWalk> walk;
  Address searched;
  for (auto each = damaged_.begin(); each != damaged_.end();) {
    const Address target = each->first;
    const Address floor = ranges_.around(target).begin;
    const Address sound = starts_.previous(target, std::max(floor, searched));
    if (sound || !walk || searched < floor) walk.emplace(vm_, sound ? sound : floor);
    searched = target;
    walk->advance_to(target);
    // A full collection marks whatever a reference leads to, and so breaks a header there.
    constexpr std::uint32_t kMarked = 3;
    const bool broke_header = walk->cursor() < target &&
                              target - walk->cursor() < HeaderFormat::kLongest &&
                              vm_.memory().try_read<std::uint32_t>(target) == kMarked;
    if (walk->cursor() <= target && !broke_header) {
      ++each;
      continue;
    }
    if (broke_header) marked_by_mistake_.insert(target);
    report_bad_reference(target, each->second);
    each = damaged_.erase(each);
  }
}

void HeapTrace::report_damaged_objects() {
  for (auto each = damaged_.begin(); each != damaged_.end();) {
    const auto& [object, from] = *each++;
    Address end = ranges_.around(object).end;
    if (each != damaged_.end()) end = std::min(end, each->first);
    if (const Address sound = starts_.next(object, end)) end = sound;
    if (const auto inner = marked_by_mistake_.upper_bound(object);
        inner != marked_by_mistake_.end())
      end = std::min(end, *inner);
    skipped_.push_back({object, end});
    if (vm_.findings().knows_cause_at(object)) continue;
    Finding finding = explain_bad_header(vm_, object);
    if (from.benign_cause && finding.severity == Severity::corrupt)
      from.benign_cause->apply(finding);
    finding.message += fmt::format(
        "; {} refers to it, and objects that are reachable only through it are not counted",
        from.description);
    findings_.add(std::move(finding));
  }
  if (explained_ <= Limits::kSuspects) return;
  findings_.add(
      {FindingKind::too_many_findings, Severity::inconclusive, Address(),
       fmt::format("tracing found {} that lead to no object, and only the first {} were examined",
                   counted(explained_, "reference"), with_commas(Limits::kSuspects))});
}

}  // namespace vmcore::hotspot
