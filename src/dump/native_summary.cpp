#include "vmcore/dump/native_summary.hpp"

#include <algorithm>

#include "vmcore/openj9/openj9.hpp"

namespace vmcore {
namespace {

Finding what_is_left_out(const Process& process, const VmInfo& vm) {
  if (!vm.name.empty()) {
    return {"unsupported_vm", Severity::inconclusive, Address(),
            fmt::format("the Java threads and the heap of {} are not read", vm.name)};
  }
  if (std::ranges::find(process.modules, "libjvm.so", &Module::name) != process.modules.end()) {
    return {"unsupported_vm", Severity::inconclusive, Address(),
            "the process had a libjvm.so, which is damaged or of an unknown VM, so nothing about "
            "Java is read"};
  }
  return {"not_java", Severity::note, Address(), "the process held no JVM"};
}

/// OpenJ9 writes a core by forking, and the child raises a signal. It is named for the thread that
/// forked, which is no part of the cause.
void explain_system_dump(CrashScene& scene) {
  scene.program = "OpenJ9";
  const JavaThread* thread = scene.crashed_thread();
  const Frame* site = thread != nullptr ? library_site(*thread) : nullptr;
  if (site != nullptr && module_name(*site).starts_with("libj9prt") &&
      scene.crash->signal->code <= 0 && scene.crash->message.empty()) {
    scene.crash->message =
        "OpenJ9 raises this signal itself to write a system dump; its javacore names the event";
  }
}

}  // namespace

std::optional<NativeSummary> native_summary(const Dump& dump, NativeFramesFor scope,
                                            Findings& findings) {
  const std::optional<VmInfo> vm = dump.unsupported_vm();
  if (!vm) return std::nullopt;
  const Process& process = dump.process();
  NativeSummary summary{&process, *vm, read_native_scene(process, scope, findings)};
  if (openj9::has_vm_library(process)) explain_system_dump(summary.scene);
  findings.add(what_is_left_out(process, *vm));
  return summary;
}

}  // namespace vmcore
