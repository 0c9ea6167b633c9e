#include <algorithm>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_metaspace_full(const Summary& summary, std::vector<Diagnosis>& found) {
  constexpr double kFull = 0.98;
  const std::optional<Crash>& crash = summary.scene.crash;
  for (const auto& [pool, name] : {std::pair(MemoryPool::metaspace, "Metaspace"),
                                   std::pair(MemoryPool::class_space, "Compressed class space")}) {
    const Gauge* gauge = summary.symptoms.gauge(pool);
    const bool died_of_it =
        crash && crash->kind == CrashKind::out_of_memory && crash->message.ends_with(name);
    if (gauge == nullptr || (!died_of_it && !gauge->is_filled_to(kFull))) continue;
    std::string message = fmt::format("{} is full, with {} committed.", name, describe_use(*gauge));
    if (const std::optional<LoaderGroup>& group = summary.symptoms.largest_loader_group) {
      message += fmt::format(" The largest group is {} of type {}, with {}.",
                             counted(group->loaders, "class loader"), group->java_class->name,
                             counted(group->classes, "class", "classes"));
      if (summary.suspect && std::ranges::count(summary.suspect->contents, group->java_class,
                                                &HistogramRow::java_class) != 0)
        message += fmt::format(" Suspect: {}.", summary.suspect->description);
    }
    found.push_back({.kind = DiagnosisKind::metaspace_full,
                     .message = std::move(message),
                     .title = died_of_it ? "" : "metaspace is full",
                     .cause = "full metaspace",
                     .command = "loaders"});
    return;
  }
}

}  // namespace vmcore
