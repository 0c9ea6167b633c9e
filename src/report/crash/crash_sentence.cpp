#include <algorithm>
#include <csignal>

#include "vmcore/analysis/diagnoses.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/frames.hpp"

namespace vmcore::report {
namespace {

constexpr std::size_t kSentenceNameCharacters = 80;
constexpr std::size_t kSentenceMessageCharacters = 300;

std::string describe_access(const Crash& crash) {
  const std::optional<Address> address = crash.fault_address();
  if (!address) return "used an invalid address";
  if (!crash.access) return fmt::format("touched address {}", *address);
  switch (*crash.access) {
    case MemoryAccess::read:
      return fmt::format("read from address {}", *address);
    case MemoryAccess::write:
      return fmt::format("wrote to address {}", *address);
    case MemoryAccess::execute:
      break;
  }
  return fmt::format("jumped to address {}", *address);
}

std::string describe_signal(const Crash& crash, const JavaThread* thread) {
  const Signal& signal = *crash.signal;
  if (thread != nullptr && is_stack_overflow(crash, *thread)) return "overflowed its stack";
  if (signal.number == SIGABRT) return "aborted";
  if (signal.code > 0) {
    if (signal.number == SIGSEGV) return describe_access(crash);
    if (signal.number == SIGBUS) return describe_access(crash) + " (a bus error)";
    if (signal.number == SIGFPE && signal.code == FPE_INTDIV) return "divided by zero";
    if (signal.number == SIGILL) return "ran an illegal instruction";
  }
  return "got " + signal_name(signal.number);
}

/// " in libfoo.so, called from Codec.encode(Codec.java:41)".
std::string describe_place(const Crash& crash, const JavaThread& thread) {
  const Frame* java = java_site(thread);
  const Frame* native = library_site(thread);
  const Frame* top = thread.frames.empty() ? nullptr : &thread.frames.front();
  // The VM raises its own errors, so saying that they happened in it tells nothing.
  if (crash.kind != CrashKind::signal || top == nullptr || top->native().module.empty())
    top = native;
  if (top == nullptr && java != nullptr && java->approximate && java->kind == FrameKind::compiled) {
    return fmt::format(" in compiled code, near {} or in a method inlined there",
                       short_frame_name(*java));
  }
  if (top == nullptr) return java != nullptr ? " at " + short_frame_name(*java) : "";

  std::string place = fmt::format(" in {}", module_name(*top));
  if (native != nullptr && native->native().module != top->native().module) {
    place += fmt::format(" under {}", module_name(*native));
  }
  return java != nullptr ? place + ", called from " + short_frame_name(*java) : place;
}

std::string describe_thread(const JavaThread& thread) {
  const std::string name = quote(thread.name, kSentenceNameCharacters);
  if (!thread.mounted) return "thread " + name;
  const MountedThread& mounted = *thread.mounted;
  return fmt::format("virtual thread {} on {}",
                     show_thread(mounted.name, mounted.id, kSentenceNameCharacters), name);
}

std::string describe_kill(const CrashScene& scene) {
  const Signal& signal = *scene.crash->signal;
  // A sender outside the process's container has no pid inside it.
  std::string sender = signal.code > 0 ? "the kernel" : "another process";
  if (signal.sender_pid != 0) sender = fmt::format("process {}", signal.sender_pid);
  return fmt::format("the process did not crash: {} killed it with {}", sender,
                     signal_name(signal.number));
}

std::string describe_crash(const CrashScene& scene, bool with_place = true) {
  if (!scene.is_ending_known) return "the core is too damaged to tell whether the process crashed";
  if (!scene.crash) return "the process did not crash: this is a snapshot of it running";
  const Crash& crash = *scene.crash;
  if (crash.kind == CrashKind::killed) return describe_kill(scene);

  const JavaThread* thread = scene.crashed_thread();
  std::string sentence = thread != nullptr ? describe_thread(*thread) : "a thread";
  if (crash.kind == CrashKind::signal) {
    sentence += ' ' + describe_signal(crash, thread);
  } else {
    sentence +=
        crash.kind == CrashKind::out_of_memory ? " ran out of memory" : " hit a fatal error";
  }
  if (thread != nullptr && with_place) sentence += describe_place(crash, *thread);
  if (crash.message.empty() || scene.damage) return sentence;
  std::string message = shorten(crash.message, kSentenceMessageCharacters);
  std::ranges::replace(message, '\n', ' ');
  return fmt::format("{}: {}", sentence, message);
}

}  // namespace

std::string describe_ending(const CrashScene& scene, std::span<const Diagnosis> diagnoses) {
  if (const Diagnosis* timeout = find_safepoint_timeout(scene, diagnoses))
    return timeout->title + ", so the VM aborted, as -XX:+AbortVMOnSafepointTimeout asks";
  if (scene.causes.agent_failure && !diagnoses.empty())
    return diagnoses.front().title + ", so the VM aborted";
  if (!diagnoses.empty() && diagnoses.front().explains_crash()) {
    return fmt::format("{}; {}", diagnoses.front().title,
                       describe_crash(scene, !diagnoses.front().is_site_a_bystander));
  }
  if (!scene.damage) {
    const bool was_running = !scene.crash || scene.crash->kind == CrashKind::killed;
    if (!was_running || diagnoses.empty()) return describe_crash(scene);
    return fmt::format("{}; {}", diagnoses.front().title, describe_crash(scene));
  }
  return fmt::format("the heap is corrupt: {}; {}{}", describe_damage(*scene.damage),
                     scene.damage->ended_process ? "then " : "", describe_crash(scene));
}

}  // namespace vmcore::report
