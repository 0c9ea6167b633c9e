#include "vmcore/dump/native_summary.hpp"

#include <algorithm>

#include "dump/vms.hpp"

namespace vmcore {
namespace {

Finding what_is_left_out(const Process& process, const VmInfo& vm) {
  if (!vm.name.empty()) {
    return {FindingKind::unsupported_vm, Severity::inconclusive, Address(),
            fmt::format("the Java threads and the heap of {} are not read", vm.name)};
  }
  if (std::ranges::find(process.modules, kJniLibrary, &Module::name) != process.modules.end()) {
    return {FindingKind::unsupported_vm, Severity::inconclusive, Address(),
            "the process had a libjvm.so, which is damaged or of an unknown VM, so nothing about "
            "Java is read"};
  }
  return {FindingKind::not_java, Severity::note, Address(), "the process held no JVM"};
}

}  // namespace

std::optional<NativeSummary> native_summary(const Dump& dump, NativeFramesFor scope,
                                            Findings& findings) {
  const std::optional<VmInfo> vm = dump.unsupported_vm();
  if (!vm) return std::nullopt;
  const Process& process = dump.process();
  NativeSummary summary{&process, *vm, read_native_scene(process, scope, findings)};
  if (const VmKind* kind = dump.vm_kind(); kind != nullptr && kind->explain_crash != nullptr)
    kind->explain_crash(summary.scene);
  summary.scene.context = read_fault_context(process, nullptr, summary.scene, findings);
  findings.add(what_is_left_out(process, *vm));
  // A back end that refused says why, and what would help.
  if (const VmKind* kind = dump.vm_kind(); kind != nullptr && kind->open != nullptr)
    findings.attempt("the VM", [&] { dump.runtime(); });
  return summary;
}

}  // namespace vmcore
