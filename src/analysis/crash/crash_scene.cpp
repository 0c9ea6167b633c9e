#include "vmcore/analysis/crash_scene.hpp"

#include <algorithm>
#include <csignal>

#include "analysis/crash/find_causes.hpp"
#include "vmcore/model/native_crash.hpp"

namespace vmcore {
namespace {

/// A library's own fault, or one at an address that the program gave to Unsafe, does not.
bool may_come_from_heap(const Crash& crash, const JavaThread& thread) {
  const bool is_failure = crash.kind == CrashKind::signal || crash.kind == CrashKind::fatal_error;
  const auto java = std::ranges::find_if(
      thread.frames, [](const Frame& frame) { return frame.kind != FrameKind::native; });
  const bool is_in_unsafe =
      java != thread.frames.end() && java->method().class_name.ends_with(".Unsafe");
  const auto is_bridge = [](const Frame& frame) { return plumbing_of(frame) == "JNA"; };
  return is_failure && !is_in_unsafe && library_site(thread) == nullptr &&
         std::none_of(thread.frames.begin(), java, is_bridge);
}

}  // namespace

const JavaThread* CrashScene::crashed_thread() const {
  const auto found = std::ranges::find_if(
      threads, [&](const JavaThread& thread) { return is_crashed(thread, crash); });
  return found != threads.end() ? &*found : nullptr;
}

CrashScene read_crash_scene(const Runtime& runtime, unsigned jobs, Findings& findings) {
  CrashScene scene;
  Findings of_crash;
  of_crash.attempt("the crash", [&] { scene.crash = runtime.crash(of_crash); });
  scene.is_ending_known =
      scene.crash || (of_crash.complete() && !runtime.process().threads.empty());
  findings.add_all(of_crash);
  findings.attempt("the threads",
                   [&] { scene.threads = runtime.threads().platform_threads({}, jobs, findings); });
  add_native_frames(runtime, scene.crash, NativeFramesFor::crashed_thread, scene.threads, findings);
  link_waits(runtime, scene.threads, jobs, findings);
  scene.deadlocks = find_deadlocks(scene.threads);
  find_causes(runtime.process(), &runtime, scene, findings);
  return scene;
}

std::optional<Verdict> blame_heap(CrashScene& scene, const Runtime& runtime, unsigned jobs) {
  const JavaThread* thread = scene.crashed_thread();
  const CrashCauses& causes = scene.causes;
  if (causes.mapped_file || causes.rewritten_library != nullptr || causes.stolen_fault)
    return std::nullopt;
  if (thread != nullptr && is_in_c_library(runtime.process(), *scene.crash)) {
    Findings left_to_verify;
    left_to_verify.attempt("malloc",
                           [&] { scene.malloc_damage = find_fatal_malloc_damage(runtime, jobs); });
    if (scene.malloc_damage) return Verdict::corrupt;
  }
  // Damage can also send a collector round in circles, until someone kills the process.
  bool may_be_hung = false;
  Findings().attempt("the collector", [&] {
    may_be_hung =
        (!scene.crash || scene.crash->kind == CrashKind::killed) && runtime.gc().is_in_gc_pause();
  });
  if (!may_be_hung &&
      (!scene.crash || thread == nullptr || !may_come_from_heap(*scene.crash, *thread)))
    return std::nullopt;
  std::optional<Verdict> verdict;
  Findings left_to_verify;
  left_to_verify.attempt("the heap", [&] {
    Verification result = verify(runtime, {.jobs = jobs}, left_to_verify);
    verdict = result.verdict;
    if (result.verdict == Verdict::corrupt && !result.defects.front().block &&
        (may_be_hung ? static_cast<bool>(result.defects.front().object)
                     : result.defects.front().ended_process))
      scene.damage = std::move(result.defects.front());
  });
  return verdict;
}

CrashScene read_native_scene(const Process& process, NativeFramesFor scope, Findings& findings) {
  CrashScene scene{.crash = native_crash(process, elf::NativeCode(process)),
                   .program = process.name};
  scene.is_ending_known = scene.crash || !process.threads.empty();
  scene.threads = native_threads(process, scene.crash, scope, findings);
  find_causes(process, nullptr, scene, findings);
  return scene;
}

bool has_telling_registers(const CrashScene& scene) {
  return scene.crash && scene.crash->registers && scene.crash->signal->code > 0;
}

bool is_in_c_library(const Process& process, const Crash& crash) {
  if (crash.kind != CrashKind::signal || !crash.registers) return false;
  const Module* module = process.module_at(crash.registers->pc);
  return module != nullptr &&
         (module->name() == "libc.so.6" || module->name().starts_with("libc-2.")) &&
         (crash.signal->code > 0 || !crash.message.empty());
}

bool is_stack_overflow(const Crash& crash, const JavaThread& thread) {
  // The VM's guard pages lie inside the stack, and a large frame can step past them.
  constexpr std::uint64_t kGuardBytes = 32U << 10;
  if (!crash.registers || crash.signal->number != SIGSEGV || crash.signal->code <= 0 ||
      crash.access == MemoryAccess::execute) {
    return false;
  }
  const auto is_near = [](Address address, Address center, std::uint64_t bytes) {
    return AddressRange{center - bytes, center + bytes}.contains(address);
  };
  const Address sp = crash.registers->sp;
  const Address touched = crash.fault_address().value_or(sp);
  if (thread.stack.empty())
    return crash.fault_address() && is_near(touched, sp, kSmallestPageBytes);
  // However large the pages are, nothing else in a stack faults.
  return (crash.fault_address() && thread.stack.contains(touched)) ||
         is_near(touched, thread.stack.begin, kGuardBytes);
}

}  // namespace vmcore
