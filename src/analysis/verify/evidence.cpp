#include "analysis/verify/evidence.hpp"

#include <algorithm>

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

void Evidence::judge(Reference reference) {
  const std::optional<Flaw> flaw = reference.target ? flaw_of(reference) : std::nullopt;
  if (!flaw) return;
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
