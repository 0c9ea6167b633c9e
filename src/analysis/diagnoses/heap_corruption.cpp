#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore {
namespace {

/// "a.Pair.buffer", or "a.Pair[]" whatever the index.
std::string name_slot(const JavaClass& holder, const std::string& field) {
  if (field.starts_with("static ")) return field;
  if (is_mirror_type(holder) && field.find('.') != std::string::npos) return "static " + field;
  // The name of a hidden class ends with an address.
  const std::string owner = holder.name.substr(0, holder.name.find('/'));
  if (!holder.is_array) return fmt::format("{}.{}", owner, field);
  return source_name(owner == holder.name ? owner : owner + ';');
}

std::string name_holder(std::span<const PathStep> referrers) {
  return referrers.empty()
             ? ""
             : " in " + name_slot(*referrers.front().java_class, referrers.front().via);
}

}  // namespace

std::string name_damage(const Defect& defect) {
  if (defect.overrun) return "overrun of an array" + name_holder(defect.overrun->referrers);
  if (!defect.target) return "damaged header of an object" + name_holder(defect.referrers);
  if (defect.java_class == nullptr) return "bad reference";
  return "bad reference in " + name_slot(*defect.java_class, defect.field.value_or("?"));
}

std::string describe_damage(const Defect& defect) {
  if (defect.overrun) {
    return fmt::format("a write past the end of the array of {} at {}{} damaged the object at {}",
                       counted(defect.overrun->length, "element"), defect.overrun->array.address,
                       name_holder(defect.overrun->referrers), defect.address);
  }
  if (!defect.target) {
    return fmt::format("the header of the object at {}{} is damaged", defect.address,
                       name_holder(defect.referrers));
  }
  return fmt::format("there is a {} at {}", name_damage(defect), defect.address);
}

void diagnose_heap_corruption(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  if (!scene.damage) return;
  Diagnosis& diagnosis = found.emplace_back(
      Diagnosis{DiagnosisKind::heap_corruption,
                fmt::format("{} on a corrupt heap: {}.",
                            scene.damage->ended_process ? "The process crashed"
                                                        : "A collection was running, and may hang,",
                            describe_damage(*scene.damage))});
  diagnosis.command = "verify";
  if (const JavaThread* thread = scene.crashed_thread()) diagnosis.threads.push_back(thread->name);
}

void diagnose_malloc_corruption(const Summary& summary, std::vector<Diagnosis>& found) {
  const std::optional<Defect>& damage = summary.scene.malloc_damage;
  if (!damage) return;
  found.push_back(of_crash(
      summary.scene, {.kind = DiagnosisKind::malloc_corruption,
                      .message = fmt::format("The C library stopped on this: {}.", damage->message),
                      .title = damage->kind == FindingKind::bad_free
                                   ? "free() was given a block that it cannot free"
                                   : "malloc's heap is corrupt",
                      .command = "verify"}));
}

}  // namespace vmcore
