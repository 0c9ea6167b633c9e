#include "vmcore/base/finding.hpp"

#include <tuple>

#include "vmcore/base/limits.hpp"

namespace vmcore {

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
  findings_.insert(std::move(finding));
  if (findings_.size() > Limits::kFindings) {
    findings_.erase(std::prev(findings_.end()));
    ++dropped_;
  }
}

void Findings::add_all(const Findings& other) {
  for (Finding& finding : other.list()) add(std::move(finding));
  const std::uint64_t dropped = other.dropped();
  const std::scoped_lock lock(mutex_);
  dropped_ += dropped;
}

void Findings::add_damage(std::string_view unit, const CorruptData& damage, std::string_view kind) {
  const bool missing = dynamic_cast<const MissingMemory*>(&damage) != nullptr;
  add({std::string(missing ? damage.kind() : kind),
       missing ? Severity::inconclusive : Severity::corrupt, damage.address(),
       fmt::format("cannot read {}: {}", unit, damage.what())});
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
