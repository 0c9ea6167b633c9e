
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

std::string describe_compilation(const CompileTask& task) {
  return fmt::format("{}, tier {}, compile id {}{}", task.compiler, task.tier, task.id,
                     task.osr_bci ? fmt::format(", OSR at bytecode {}", *task.osr_bci) : "");
}

void diagnose_compiler_crash(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  const std::optional<CompileTask>& task = scene.causes.compiling;
  if (!task || scene.damage || scene.crash->kind == CrashKind::out_of_memory) return;
  const std::string method = fmt::format("{}.{}", task->method->class_name, task->method->name);
  const Frame as_frame{.java_method = task->method};
  found.push_back(of_crash(
      scene, {.kind = DiagnosisKind::compiler_crash,
              .message = fmt::format(
                  "The compiler failed on {} ({}). To work around it, start the VM with {}.",
                  method, describe_compilation(*task), quote_for_shell(task->exclude_option)),
              .title = fmt::format("{} crashed while compiling {}", task->compiler, method),
              .cause = fmt::format("{} compiling {}", task->compiler,
                                   name_java_site(as_frame, Line::left_out)),
              .command = "events",
              .is_site_a_bystander = true}));
}

}  // namespace vmcore
