#include "analysis/crash/find_causes.hpp"

#include <algorithm>
#include <csignal>

#include "analysis/crash/native_calls.hpp"
#include "analysis/crash/probe.hpp"
#include "analysis/thread_names.hpp"
#include "vmcore/analysis/exceptions.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {
namespace {

std::optional<MappedFileFault> find_mapped_file_fault(const CrashedThread& crashed) {
  const std::optional<Address> address = crashed.crash.fault_address();
  if (!address || crashed.crash.signal->number != SIGBUS ||
      crashed.crash.signal->code != BUS_ADRERR)
    return std::nullopt;
  const Module* file = crashed.process.module_at(*address);
  if (file == nullptr) return std::nullopt;
  for (const FileMapping& mapping : file->mappings) {
    if (mapping.range.contains(*address))
      return MappedFileFault{file, mapping.file_offset + (*address - mapping.range.begin)};
  }
  return std::nullopt;
}

AddressRange find_exit_function(const CrashedThread& crashed) {
  for (const Module& module : crashed.process.modules) {
    const bool is_libc = module.name().starts_with("libc.") ||
                         module.name().starts_with("libc-2") ||
                         module.name().starts_with("ld-musl");
    if (is_libc) return crashed.code.extent_of_symbol(module, "exit");
  }
  return {};
}

std::optional<ExitingThread> find_exiting_thread(const Runtime* runtime,
                                                 const CrashedThread& crashed,
                                                 std::span<const JavaThread> threads) {
  const AddressRange exit = find_exit_function(crashed);
  if (exit.empty()) return std::nullopt;
  const auto exiting = std::ranges::find_if(crashed.process.threads, [&](const OsThread& each) {
    return std::ranges::any_of(crashed.code.unwind({each.registers}).frames,
                               [&](const elf::NativeFrame& frame) {
                                 return !frame.approximate && exit.contains(frame.pc - 1);
                               });
  });
  if (exiting == crashed.process.threads.end() || &*exiting == crashed.thread.os_thread)
    return std::nullopt;
  ExitingThread found{runtime != nullptr ? name_of_thread(*runtime, threads, *exiting)
                                         : name_native_thread(crashed.process, *exiting, "")};
  for (const JavaThread& thread : threads) {
    const auto java = std::ranges::find(thread.frames, FrameKind::native_method, &Frame::kind);
    if (java != thread.frames.end() && java->method().class_name == "java.lang.Shutdown")
      found.java_caller = thread.name;
  }
  return found;
}

std::optional<StolenFault> find_stolen_fault(CodeReader& generated, const CrashedThread& crashed) {
  if (crashed.crash.is_reported_by_vm) return std::nullopt;
  StolenFault fault{generated.intended_fault(crashed.crash, crashed.thread)};
  if (fault.purpose.empty()) return std::nullopt;
  if (const Address handler = crashed.crash.first_handler) {
    fault.handler = native_frame_at(crashed.code.locate({handler}), {handler});
    if (is_vm_library(module_name(*fault.handler))) return std::nullopt;
    // It has ended with a jump to raise().
    if (plumbing_of(*fault.handler) == "libc") fault.handler.reset();
    fault.was_handled = true;
  }
  fault.is_in_python = std::ranges::any_of(crashed.process.modules, [](const Module& each) {
    return each.name().starts_with("python") || each.name().starts_with("libpython");
  });
  return fault;
}

/// The library that starts agents prints the exception, clears it and calls FatalError.
std::optional<AgentFailure> find_agent_failure(const Runtime& runtime, Findings& findings) {
  if (runtime.classes().boot_class("sun.instrument.InstrumentationImpl") == nullptr)
    return std::nullopt;
  // The exception that is not caught is the last one made. Looking for premain throws some too.
  const auto rank = [](const ThrowableGroup& group) {
    const Throwable& thrown = group.chain.front();
    return std::tuple(
        !thrown.frames.empty() && thrown.frames.back().method().name == "loadClassAndCallPremain",
        thrown.java_class->name == "java.lang.reflect.InvocationTargetException", thrown.address);
  };
  const std::vector<ThrowableGroup> groups = find_exceptions(runtime, 1, findings).groups;
  const auto last = std::ranges::max_element(groups, {}, rank);
  if (last == groups.end() || !std::get<0>(rank(*last))) return std::nullopt;
  const bool is_wrapped = last->chain.size() > 1 && !last->chain.front().message;
  const Throwable& thrown = last->chain[is_wrapped ? 1 : 0];
  AgentFailure failure{.exception = thrown.java_class->name, .message = thrown.message};
  JavaThread as_thread;
  as_thread.frames = thrown.frames;
  if (const Frame* site = java_site(as_thread)) failure.thrown_at = *site;
  for (const Frame& frame : thrown.frames) {
    if (frame.method().name == "premain") failure.agent = frame.method().class_name;
  }
  constexpr std::string_view kOption = "-javaagent:";
  std::vector<std::string> options = runtime.launch().command_line().jvm_args;
  std::erase_if(options, [&](const std::string& each) { return !each.starts_with(kOption); });
  if (failure.agent.empty() && options.size() == 1)
    failure.agent = options[0].substr(0, options[0].find('=')).substr(kOption.size());
  return failure;
}

std::string last_unloaded_library(const Runtime& runtime) {
  constexpr std::string_view kLead = "Unloaded shared library \"";
  std::string path;
  Findings costs_only_a_hint;
  for (const EventLog& log : runtime.vitals().event_logs(costs_only_a_hint)) {
    for (const VmEvent& event : log.events) {
      if (event.text.starts_with(kLead))
        path = event.text.substr(0, event.text.rfind('"')).substr(kLead.size() - 1).erase(0, 1);
    }
  }
  return path;
}

void find_native_causes(const Runtime* runtime, const CrashedThread& crashed, CrashScene& scene,
                        Findings& findings) {
  CrashCauses& causes = scene.causes;
  causes.mapped_file = find_mapped_file_fault(crashed);
  probe(findings, "the libraries", [&] {
    causes.rewritten_library = find_rewritten_library(crashed);
    if (causes.rewritten_library != nullptr) return;
    causes.unloaded_library = find_unloaded_library(crashed, [&](Address address) {
      return runtime != nullptr && runtime->has(Part::heap) && runtime->gc().is_in_heap(address);
    });
    if (causes.unloaded_library && runtime != nullptr && runtime->has(Part::vitals))
      causes.unloaded_library->last_unloaded_by_vm = last_unloaded_library(*runtime);
  });
  probe(findings, "a C++ exception",
        [&] { causes.uncaught_exception = find_uncaught_exception(crashed); });
  probe(findings, "an exiting thread",
        [&] { causes.exiting_thread = find_exiting_thread(runtime, crashed, scene.threads); });
}

void find_vm_causes(const Runtime& runtime, CrashedThread& crashed, CrashScene& scene,
                    Findings& findings) {
  CrashCauses& causes = scene.causes;
  const std::vector<Frame>& frames = crashed.thread.frames;
  probe(findings, "the generated code", [&] {
    const std::unique_ptr<CodeReader> generated = runtime.code_reader();
    causes.compiling = generated->task_of(crashed.thread);
    if (crashed.native_frames.size() < frames.size())
      crashed.native_method =
          generated->native_function_of(frames[crashed.native_frames.size()].method());
    if (!crashed.crash.registers) return;
    if (const auto code = generated->code_at(crashed.crash.registers->pc))
      causes.running = code->task;
    causes.stolen_fault = find_stolen_fault(*generated, crashed);
  });
  probe(findings, "the JNI call", [&] {
    JniFindings jni = examine_jni_call(runtime, crashed, scene.threads);
    causes.jni_misuse = std::move(jni.misuse);
    if (!jni.fatal_message.empty()) scene.crash->message = "JNI FatalError: " + jni.fatal_message;
  });
  if (crashed.crash.kind == CrashKind::fatal_error && !crashed.crash.is_reported_by_vm &&
      java_site(crashed.thread) == nullptr)
    probe(findings, "the agents",
          [&] { causes.agent_failure = find_agent_failure(runtime, findings); });
}

}  // namespace

void find_causes(const Process& process, const Runtime* runtime, CrashScene& scene,
                 Findings& findings) {
  const JavaThread* thread = scene.crashed_thread();
  if (thread == nullptr) return;
  const elf::NativeCode code(process);
  const auto end = std::ranges::find_if(thread->frames, [](const Frame& frame) {
    return frame.kind != FrameKind::native || frame.signal;
  });
  CrashedThread crashed{process, code, *scene.crash, *thread, {thread->frames.begin(), end}};
  if (runtime != nullptr && runtime->has(Part::code))
    find_vm_causes(*runtime, crashed, scene, findings);
  if (scene.crash->kind == CrashKind::signal) find_native_causes(runtime, crashed, scene, findings);
}

}  // namespace vmcore
