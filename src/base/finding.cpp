#include "vmcore/base/finding.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "vmcore/base/limits.hpp"

namespace vmcore {

std::string_view name_of(FindingKind kind) {
  static constexpr std::array kNames{
#define VMCORE_KIND(name) #name,
#include "vmcore/base/finding_kinds.inc"
#undef VMCORE_KIND
  };
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Severity severity) {
  if (severity == Severity::corrupt) return "corrupt";
  return severity == Severity::inconclusive ? "inconclusive" : "note";
}

bool Findings::MostSevereFirst::operator()(const Finding& left, const Finding& right) const {
  return std::tie(left.severity, left.address, left.kind, left.message) <
         std::tie(right.severity, right.address, right.kind, right.message);
}

void Findings::add(Finding finding) {
  const std::scoped_lock lock(mutex_);
  if (finding.kind == FindingKind::missing_memory && is_explained(finding.address)) return;
  // A missing archive that stops many parts is said once, and not for each part.
  if (finding.kind == FindingKind::missing_archive) {
    const auto known = std::ranges::find(findings_, FindingKind::missing_archive, &Finding::kind);
    if (known != findings_.end() && finding.message.ends_with(known->message)) return;
    std::erase_if(findings_, [&](const Finding& each) {
      return each.kind == FindingKind::missing_archive && each.message.ends_with(finding.message);
    });
  }
  findings_.insert(std::move(finding));
  if (findings_.size() > Limits::kFindings) {
    findings_.erase(std::prev(findings_.end()));
    ++dropped_;
  }
}

void Findings::add_all(const Findings& other) {
  if (&other == this) return;
  {
    const std::scoped_lock lock(mutex_, other.mutex_);
    explain(other.explained_);
    dropped_ += other.dropped_;
  }
  for (Finding& finding : other.list()) add(std::move(finding));
}

void Findings::add_cause(Finding cause, const std::vector<AddressRange>& ranges) {
  add(std::move(cause));
  const std::scoped_lock lock(mutex_);
  explain(ranges);
}

bool Findings::knows_cause_at(Address address) const {
  const std::scoped_lock lock(mutex_);
  return is_explained(address);
}

void Findings::explain(const std::vector<AddressRange>& ranges) {
  if (ranges.empty()) return;
  explained_.insert(explained_.end(), ranges.begin(), ranges.end());
  std::ranges::sort(explained_, {}, &AddressRange::end);
  explained_.erase(std::ranges::unique(explained_).begin(), explained_.end());
  std::erase_if(findings_, [&](const Finding& each) {
    return each.kind == FindingKind::missing_memory && is_explained(each.address);
  });
}

bool Findings::is_explained(Address address) const {
  const auto found = std::ranges::upper_bound(explained_, address, {}, &AddressRange::end);
  return found != explained_.end() && found->contains(address);
}

void Findings::add_damage(std::string_view unit, const CorruptData& damage, FindingKind kind) {
  const bool missing = dynamic_cast<const MissingMemory*>(&damage) != nullptr;
  add({missing ? damage.kind() : kind, missing ? Severity::inconclusive : Severity::corrupt,
       damage.address(), fmt::format("cannot read {}: {}", unit, damage.what())});
}

void Findings::add_unsupported(std::string_view unit, const InputError& unsupported) {
  add({unsupported.kind(), Severity::inconclusive, Address(),
       fmt::format("cannot read {}: {}", unit, unsupported.what())});
}

std::vector<Finding> Findings::list() const {
  const std::scoped_lock lock(mutex_);
  return {findings_.begin(), findings_.end()};
}

std::uint64_t Findings::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

bool Findings::complete() const {
  const std::scoped_lock lock(mutex_);
  return findings_.empty() || findings_.begin()->severity == Severity::note;
}

}  // namespace vmcore
