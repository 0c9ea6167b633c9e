#include "vmcore/analysis/verify.hpp"

#include <algorithm>

#include "analysis/verify/explain.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

struct Check {
  std::string_view name;
  std::uint64_t (*run)(Evidence&);
  std::string_view unit = name;
};

// The first finds the objects, which all others need.
constexpr auto kChecks = std::to_array<Check>({{"objects", check_objects},
                                               {"references", check_references},
                                               {"classes", check_classes},
                                               {"threads", check_threads},
                                               {"handles", check_handles},
                                               {"malloc", check_malloc, "blocks"}});

void require_known(const std::vector<std::string>& checks) {
  for (const std::string& name : checks) {
    if (std::ranges::find(kChecks, name, &Check::name) != kChecks.end()) continue;
    NearestName nearest(name);
    for (const Check& known : kChecks) nearest.consider(known.name);
    throw UsageError(FindingKind::unknown_check,
                     fmt::format("there is no check \"{}\", only {}{}", name, check_names(),
                                 nearest.suggestion()));
  }
}

/// The verdict of one check, or of all if `check` is empty.
Verdict verdict_of(const std::vector<Defect>& defects, std::string_view check) {
  Verdict verdict = Verdict::clean;
  for (const Defect& defect : defects) {
    if (!check.empty() && defect.check != check) continue;
    if (defect.severity == Severity::corrupt) return Verdict::corrupt;
    verdict = Verdict::inconclusive;
  }
  return verdict;
}

std::uint64_t run_check(const Check& check, Evidence& evidence) {
  std::uint64_t examined = 0;
  Findings findings;
  findings.attempt(fmt::format("the {}", check.name), [&] { examined = check.run(evidence); });
  evidence.add(check.name, findings);
  return examined;
}

/// Bytes that the compression's check never covered say nothing certain about the process, and nor
/// do the layouts of an unknown release.
void doubt_unproven_bytes(Evidence& evidence) {
  const auto casts_doubt = [](const Finding& each) {
    return each.kind == FindingKind::damaged_compression ||
           each.kind == FindingKind::unknown_release;
  };
  if (std::ranges::none_of(evidence.runtime.findings().list(), casts_doubt)) return;
  for (Defect& defect : evidence.defects) defect.severity = Severity::inconclusive;
}

/// Without a field of the VM's table, its own structures may have been misread. The heap's checks
/// do not run at all without theirs.
void doubt_misread_structures(std::vector<Defect>& defects) {
  if (std::ranges::find(defects, FindingKind::missing_field, &Defect::kind) == defects.end())
    return;
  for (Defect& defect : defects) {
    if (defect.severity == Severity::corrupt && defect.check != "objects" &&
        defect.check != "references")
      BenignCause{FindingKind::missing_field, "when the VM does not export a field"}.apply(defect);
  }
}

void interpret_evidence(Evidence& evidence) {
  Findings findings;
  findings.attempt("the suspect references", [&] { blame_references(evidence); });
  findings.attempt("the damaged objects", [&] { merge_defects(evidence); });
  Findings().attempt("the crash", [&] { find_fatal_defect(evidence); });
  for (Defect& defect : evidence.defects)
    findings.attempt("the surroundings of damage", [&] { add_context(defect, evidence); });
  evidence.add("objects", findings);
}

/// Each of these takes another pass over the heap, and loses only a detail if it fails.
void explain_first_defects(std::span<Defect> defects, const Evidence& evidence) {
  Findings ignored;
  if (!defects.empty() && defects.front().severity == Severity::corrupt) {
    ignored.attempt("an original", [&] { trace_back_to_original(defects.front(), evidence); });
    ignored.attempt("an overrun", [&] { trace_back_to_overrun(defects.front(), evidence); });
  }
  ignored.attempt("the referrers", [&] { add_referrers(defects, evidence, ignored); });
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"clean", "corrupt", "inconclusive"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string check_names() {
  std::string names;
  for (const Check& check : kChecks) names.append(names.empty() ? "" : ", ").append(check.name);
  return names;
}

Verification verify(const Runtime& runtime, const VerifyOptions& options, Findings& findings) {
  require_known(options.checks);
  const auto is_chosen = [&](std::string_view name) {
    return options.checks.empty() ||
           std::ranges::find(options.checks, name) != options.checks.end();
  };
  Verification result{&runtime.classes()};
  Evidence evidence(runtime, options.jobs);
  for (const Check& check : kChecks) {
    if (&check != kChecks.data() && !is_chosen(check.name)) continue;
    const std::uint64_t examined = run_check(check, evidence);
    if (is_chosen(check.name))
      result.checks.push_back({check.name, Verdict::clean, examined, check.unit});
  }
  evidence.add("structures", runtime.findings());
  interpret_evidence(evidence);
  doubt_unproven_bytes(evidence);

  result.defects = std::move(evidence.defects);
  doubt_misread_structures(result.defects);
  // Damage to objects shows without their check only where a chosen check ran into it. The
  // references in an unparsed range were not checked.
  const bool shows_objects =
      is_chosen("objects") || (is_chosen("references") && !evidence.unparsed.empty());
  std::erase_if(result.defects, [&](const Defect& defect) {
    return defect.check == "objects" && !shows_objects && defect.severity == Severity::corrupt &&
           defect.follow_ons == 0;
  });
  for (Defect& defect : result.defects)
    defect.ended_process &= defect.severity == Severity::corrupt;
  std::ranges::stable_sort(result.defects, {}, [](const Defect& defect) {
    return std::pair(defect.severity, !defect.ended_process);
  });
  explain_first_defects(result.defects, evidence);
  for (CheckResult& check : result.checks) check.verdict = verdict_of(result.defects, check.name);
  result.verdict = verdict_of(result.defects, "");
  result.has_more_defects = evidence.overflowed || result.defects.size() > Limits::kFindings;
  if (result.defects.size() > Limits::kFindings) result.defects.resize(Limits::kFindings);

  if (result.verdict != Verdict::clean) {
    findings.add(
        {result.verdict == Verdict::corrupt ? FindingKind::corrupt : FindingKind::inconclusive,
         result.defects.front().severity, result.defects.front().address,
         fmt::format("the verdict is {}, with {}", name_of(result.verdict),
                     counted(result.defects.size(), "finding"))});
  }
  return result;
}

}  // namespace vmcore
