#include "vmcore/analysis/signature.hpp"

#include <algorithm>
#include <set>

#include "analysis/diagnoses/words.hpp"
#include "vmcore/analysis/diagnoses.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

std::string name_by_offset(const Frame& frame) {
  // Libraries that are unpacked from a jar get a new file name each time.
  return fmt::format("{}+{:#x}", without_numbers(std::string(module_name(frame))),
                     frame.native().module_offset);
}

/// The VM's symbols are never used, since they may be missing on the
/// next machine. Its frames count only where no Java frame does: which of its functions runs
/// depends on the collector and the JIT.
std::string name_native_site(const JavaThread& thread) {
  if (const Frame* frame = library_site(thread)) {
    // The compiler's clones, as in "store (.cold)", are the same function.
    return frame->native().symbol.empty()
               ? name_by_offset(*frame)
               : frame->native().symbol.substr(0, frame->native().symbol.find(" (."));
  }
  if (java_site(thread) != nullptr || thread.frames.empty()) return {};
  const auto in_vm = std::ranges::find_if(thread.frames, is_vm_library, module_name);
  return name_by_offset(in_vm != thread.frames.end() ? *in_vm : thread.frames.front());
}

class SignatureBuilder {
 public:
  SignatureBuilder(std::string_view kind, std::string title)
      : result_{std::string(kind), std::move(title)} {}

  /// `lead` joins the part to the title. An empty part is left out.
  SignatureBuilder& add(std::string_view lead, const std::string& part) {
    if (!part.empty()) {
      result_.signature += '|' + part;
      result_.title += std::string(lead) + part;
    }
    return *this;
  }

  SignatureBuilder& add_java_site(const JavaThread* thread, Line line) {
    const Frame* site = thread != nullptr ? java_site(*thread) : nullptr;
    return add(" at ", site != nullptr ? name_java_site(*site, line) : "");
  }

  CrashSignature result() const { return result_; }

 private:
  CrashSignature result_;
};

SignatureBuilder sign_signal(const Crash& crash, const JavaThread* thread) {
  SignatureBuilder builder("signal", "");
  builder.add("", signal_name(crash.signal->number));
  if (thread == nullptr) return builder;
  const std::string native = name_native_site(*thread);
  if (is_stack_overflow(crash, *thread)) {
    // Which function of a recursion touches the guard page is chance.
    builder.add(", ", "stack overflow");
  } else {
    builder.add(" in ", native);
  }
  // Compiled code that faults by itself has no record of the line.
  return builder.add_java_site(thread, native.empty() ? Line::left_out : Line::kept)
      .add(": ", without_numbers(crash.message));
}

CrashSignature sign_out_of_memory(const Crash& crash, const JavaThread* thread) {
  SignatureBuilder builder("out_of_memory", "out of memory");
  // Any allocation at all can be the one that the system refuses.
  if (!crash.message.starts_with(kJavaOutOfMemory))
    return builder.add(": ", "native memory").result();
  std::string area = crash.message.substr(kJavaOutOfMemory.size());
  // These are a full heap too, as one collector or the JIT puts it.
  if (area.starts_with("Java heap space") || area == "GC overhead limit exceeded") {
    area = "Java heap space";
  }
  return builder.add(": ", without_numbers(area)).add_java_site(thread, Line::left_out).result();
}

SignatureBuilder sign_fatal_error(const Crash& crash, const JavaThread* thread) {
  const bool in_library = thread != nullptr && library_site(*thread) != nullptr;
  return SignatureBuilder("fatal_error", "fatal error")
      .add(" in ", in_library ? name_native_site(*thread) : "")
      .add_java_site(thread, Line::kept)
      .add(": ", without_numbers(crash.message));
}

CrashSignature sign_diagnosed(const Crash& crash, const JavaThread* thread,
                              const Diagnosis& diagnosis) {
  // Which signal such a cause ends in is chance too.
  if (diagnosis.is_site_a_bystander)
    return {fmt::format("{}|{}", name_of(diagnosis.kind), diagnosis.cause), diagnosis.cause};
  return (crash.kind == CrashKind::signal ? sign_signal(crash, thread)
                                          : sign_fatal_error(crash, thread))
      .add(": ", diagnosis.cause)
      .result();
}

/// Where the deadlocked threads wait, each place once, whatever the threads are called.
std::string name_deadlocks(const CrashScene& scene) {
  std::set<std::string> sites;
  for (const Deadlock& deadlock : scene.deadlocks) {
    for (const std::size_t index : deadlock.threads) {
      const Frame* site = java_site(scene.threads[index]);
      // A thread that waits to enter a monitor is one bytecode further when interpreted.
      sites.insert(site != nullptr ? name_java_site(*site, Line::left_out) : "native code");
    }
  }
  return sites.empty() ? "" : fmt::format("deadlock at {}", fmt::join(sites, " and "));
}

/// What was wrong with a process that did not crash; empty if nothing was.
std::string name_trouble(const CrashScene& scene, std::span<const Diagnosis> diagnoses) {
  if (!scene.deadlocks.empty()) return name_deadlocks(scene);
  return diagnoses.empty() ? "" : diagnoses.front().cause;
}

CrashSignature sign_ending(const CrashScene& scene, std::span<const Diagnosis> diagnoses) {
  if (!scene.is_ending_known) return {"unknown", "the cause cannot be read"};
  if (scene.damage) {
    return SignatureBuilder("heap_corruption", "corrupt heap")
        .add(": ", name_damage(*scene.damage))
        .result();
  }
  const std::string trouble = name_trouble(scene, diagnoses);
  if (!scene.crash) {
    if (trouble.empty()) return {"snapshot", "snapshot of a healthy process"};
    return SignatureBuilder("snapshot", "snapshot").add(" of a ", trouble).result();
  }
  const Crash& crash = *scene.crash;
  if (const Diagnosis* timeout = find_safepoint_timeout(scene, diagnoses))
    return SignatureBuilder("fatal_error", "fatal error").add(": ", timeout->cause).result();
  if (!diagnoses.empty() && diagnoses.front().explains_crash())
    return sign_diagnosed(crash, scene.crashed_thread(), diagnoses.front());
  switch (crash.kind) {
    case CrashKind::signal:
      return sign_signal(crash, scene.crashed_thread()).result();
    case CrashKind::out_of_memory:
      return sign_out_of_memory(crash, scene.crashed_thread());
    case CrashKind::fatal_error:
      return sign_fatal_error(crash, scene.crashed_thread()).result();
    case CrashKind::killed:
      break;
  }
  return SignatureBuilder("killed", "killed")
      .add(" by ", signal_name(crash.signal->number))
      .add(" in a ", trouble)
      .result();
}

}  // namespace

CrashSignature crash_signature(const CrashScene& scene, std::span<const Diagnosis> diagnoses) {
  CrashSignature found = sign_ending(scene, diagnoses);
  if (scene.program.empty()) return found;
  // With no Java frame to tell them apart, every program's `main` would be one cause.
  return {fmt::format("{}|{}", found.signature, scene.program),
          fmt::format("{} ({})", found.title, scene.program)};
}

}  // namespace vmcore
