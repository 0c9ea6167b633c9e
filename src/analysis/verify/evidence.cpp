#include "analysis/verify/evidence.hpp"

#include <algorithm>

#include "model/tracer.hpp"

namespace vmcore {

UnparsedRange* Evidence::unparsed_at(Address address) {
  const auto found = std::ranges::upper_bound(
      unparsed, address, {}, [](const UnparsedRange& each) { return each.range.end; });
  return found != unparsed.end() && found->range.contains(address) ? &*found : nullptr;
}

Address Evidence::start_at_or_before(Address address) {
  const auto after = searched_.upper_bound(address);
  const auto [known, reach] =
      after != searched_.begin() ? *std::prev(after) : std::pair<const Address, Address>();
  if (address <= reach) return known;
  const Address nearer = starts.previous(address + 1, reach);
  const Address start = nearer ? nearer : known;
  searched_[start] = address;
  return start;
}

std::optional<Flaw> Evidence::flaw_of(const Reference& reference) {
  const Address target = reference.target;
  if (!runtime.gc().is_in_heap(target)) return Flaw::outside_heap;
  if (target.value() % runtime.object_reader().reference_format().alignment != 0)
    return Flaw::misaligned;
  if (heap != nullptr && !starts.contains(target)) {
    UnparsedRange* stretch = unparsed_at(target);
    if (stretch == nullptr) return Flaw::no_object;
    const std::scoped_lock lock(mutex_);
    ++stretch->references;
    stretch->start_is_referenced |= target == stretch->range.begin;
    return std::nullopt;
  }
  try {
    const ClassId actual = runtime.object_reader().read_header(target).java_class->id;
    return types.accepts(reference.expected, actual) ? std::nullopt
                                                     : std::optional(Flaw::wrong_type);
  } catch (const MissingMemory&) {
    return std::nullopt;
  } catch (const CorruptData&) {
    return Flaw::no_object;
  }
}

/// The first doubt costs a trace of the heap.
bool Evidence::is_stale_garbage(Address holder) {
  if (heap == nullptr || !holder || !heap->has_stale_garbage()) return false;
  const auto trace = [&] {
    auto reached = std::make_unique<ObjectStarts>(runtime.memory(), heap->regions());
    Findings reported_by_the_checks;
    std::vector<Address> seeds;
    for (const Root& root : runtime.links().roots(jobs, reported_by_the_checks)) {
      // What a guess leads to may be garbage too.
      if (!root.conservative) seeds.push_back(root.object);
    }
    const auto claim = [&](std::span<Address> targets) {
      return targets.size() - std::ranges::remove_if(targets, [&](Address each) {
                                return !starts.contains(each) || !reached->claim(each);
                              }).size();
    };
    trace_objects(LinkMaps(runtime, reported_by_the_checks), std::move(seeds), Strength::phantom,
                  claim, jobs);
    return reached;
  };
  return !reachable_.get(trace).contains(holder);
}

void Evidence::judge(Reference reference) {
  const std::optional<Flaw> flaw = reference.target ? flaw_of(reference) : std::nullopt;
  if (!flaw || is_stale_garbage(reference.holder)) return;
  const std::scoped_lock lock(mutex_);
  if (suspects.size() < Limits::kSuspects) {
    suspects.push_back({std::move(reference), *flaw});
  } else {
    overflowed = true;
  }
}

void Evidence::add(std::string_view check, const Findings& findings) {
  const std::scoped_lock lock(mutex_);
  for (Finding& finding : findings.list()) {
    const bool has_known_cause = finding.kind == FindingKind::missing_memory &&
                                 runtime.findings().knows_cause_at(finding.address);
    if (finding.severity != Severity::note && !has_known_cause)
      defects.push_back({std::move(finding), std::string(check)});
  }
  overflowed |= findings.dropped() != 0;
}

}  // namespace vmcore
