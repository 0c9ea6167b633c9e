// A result is taken apart by a structured binding, which must name every member. So one that is
// added later does not compile until it is masked here, or passed over as harmless.
#include "vmcore/report/masker.hpp"

#include "report/masking/command_lines.hpp"
#include "report/masking/damage.hpp"
#include "report/masking/events.hpp"
#include "report/masking/messages.hpp"
#include "vmcore/analysis/core_report.hpp"
#include "vmcore/analysis/triage.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/dump/native_summary.hpp"

namespace vmcore::report {
namespace {

void mask_words(std::string& text) {
  text = masking::mask_message(text);
}

void mask_deadlocks(std::vector<Deadlock>& deadlocks) {
  for (auto& [threads, names] : deadlocks) std::ranges::for_each(names, mask_words);
}

void mask_crash(Crash& crash, const AddressSpace* memory) {
  auto& [kind, signal, registers, access, message, source, os_thread, is_reported_by_vm,
         first_handler, masked_registers] = crash;
  mask_words(message);
  if (!registers) return;
  // Code that copies or compares a text has pieces of it in its registers.
  for (std::size_t i = 0; i < registers->general.size(); ++i) {
    std::uint64_t& word = registers->general[i];
    const bool is_address = memory != nullptr && memory->segment_at(Address(word)) != nullptr;
    if (is_address || !masking::reads_as_text(word)) continue;
    word = 0;
    masked_registers.set(i);
  }
}

void mask_causes(CrashCauses& causes) {
  auto& [compiling, running, mapped_file, rewritten_library, unloaded_library, jni_misuse,
         uncaught_exception, exiting_thread, stolen_fault, agent_failure] = causes;
  if (jni_misuse) mask_words(jni_misuse->argument);
  if (uncaught_exception && uncaught_exception->what) mask_words(*uncaught_exception->what);
  if (agent_failure && agent_failure->message) mask_words(*agent_failure->message);
  if (!exiting_thread) return;
  mask_words(exiting_thread->name);
  mask_words(exiting_thread->java_caller);
}

void mask_place(Place& place) {
  // A Symbol may be a string constant of the program.
  if (place.kind == PlaceKind::symbol) place.description = "a Symbol";
  if (place.kind == PlaceKind::thread || place.kind == PlaceKind::thread_stack)
    mask_words(place.description);
}

void mask_context(FaultContext& context, const Crash& crash) {
  auto& [instruction, registers, stack] = context;
  std::erase_if(registers,
                [&](const RegisterMeaning& each) { return crash.masked_registers[each.number]; });
  for (RegisterMeaning& each : registers) mask_place(each.place);
  // Four letters can pass for a compressed reference.
  std::erase_if(stack, [](const StackWord& each) {
    return each.place.presence == Presence::unmapped &&
           masking::reads_as_text(each.place.address.value());
  });
  for (StackWord& each : stack) mask_place(each.place);
}

}  // namespace

const Process& Masker::process() {
  if (!is_on_) return *process_;
  if (masked_process_) return *masked_process_;
  Process& masked = masked_process_.emplace(*process_);
  masked.arguments = masking::mask_process_arguments(masked.arguments);
  mask_words(masked.name);
  return masked;
}

void Masker::mask(Summary& summary) {
  if (!is_on_) return;
  auto& [subject, vm, scene, command_line, loaded_classes, max_heap_bytes, gc_in_progress, gc,
         histogram, suspect, numeric_flags, clock, symptoms, with_virtual_threads, activity] =
      summary;
  for (auto& [name, owner] : activity.mutexes) mask_words(owner);
  // A VM may know better than the kernel which process the core is of.
  process_ = subject;
  subject = &process();
  mask(scene);
  for (JavaThread& thread : with_virtual_threads) mask(thread);
  auto& [options, java_command] = command_line;
  for (std::string& option : options) option = masking::mask_option(option, numeric_flags);
  java_command = masking::mask_java_command(java_command);
  if (suspect) mask(*suspect);
}

void Masker::mask(NativeSummary& summary) {
  auto& [subject, vm, scene] = summary;
  subject = &process();
  mask(scene);
}

void Masker::mask(CoreReport& core_report) {
  if (!is_on_) return;
  auto& [summary, threads, verification, leaks, retained, segments, native_memory] = core_report;
  if (native_memory.result) mask(*native_memory.result);
  mask(summary);
  if (threads.result) {
    for (JavaThread& thread : threads.result->threads) mask(thread);
    mask_deadlocks(threads.result->deadlocks);
  }
  if (verification.result) mask(*verification.result);
  if (leaks.result) mask(*leaks.result);
  for (std::string* why_not : {&threads.why_not, &verification.why_not, &leaks.why_not,
                               &retained.why_not, &segments.why_not, &native_memory.why_not}) {
    mask_explanation(*why_not);
  }
}

void Masker::mask(CrashScene& scene) const {
  if (!is_on_) return;
  auto& [crash, is_ending_known, threads, deadlocks, program, damage, malloc_damage, causes,
         context] = scene;
  if (malloc_damage) mask(*malloc_damage);
  if (damage) mask(*damage);
  if (crash) mask_crash(*crash, memory());
  mask_causes(causes);
  if (crash) mask_context(context, *crash);
  for (JavaThread& thread : threads) mask(thread);
  mask_deadlocks(deadlocks);
  mask_words(program);
}

void Masker::mask(std::optional<jfr::LastEvents>& recording) const {
  if (is_on_ && recording) masking::mask_events(*recording);
}

void Masker::mask(Finding& finding) const {
  if (!is_on_) return;
  auto& [kind, severity, address, message] = finding;
  if (!masking::is_harmless_address(address, memory())) address = Address();
  mask_explanation(message);
}

void Masker::mask(CoreRecord& record) const {
  if (!is_on_) return;
  auto& [core, host, stamp, examined, milliseconds_allowed, signature, title, vm_version, verdict,
         error, examined_with] = record;
  if (error) mask_explanation(error->message);
  // The name of a program without a VM follows the message, and is no part of its last value.
  const std::string program = signature.substr(signature.rfind('|') + 1);
  const bool names_program = title.ends_with(fmt::format(" ({})", program));
  if (names_program) {
    signature.resize(signature.size() - std::min(signature.size(), program.size() + 1));
    title.resize(title.size() - program.size() - 3);
  }
  mask_words(signature);
  mask_words(title);
  if (!names_program) return;
  signature += '|' + masking::mask_message(program);
  title += fmt::format(" ({})", masking::mask_message(program));
}

/// Libraries name their threads after the URL or the request that they serve.
void Masker::mask(JavaThread& thread) const {
  mask_words(thread.name);
  if (thread.mounted) mask_words(thread.mounted->name);
  if (thread.waiting_for && thread.waiting_for->owner_name)
    mask_words(*thread.waiting_for->owner_name);
  mask_explanation(thread.broken_because);
}

void Masker::mask(Verification& verification) const {
  auto& [classes, verdict, checks, defects, has_more_defects] = verification;
  for (Defect& defect : defects) mask(defect);
}

void Masker::mask(Defect& defect) const {
  mask(static_cast<Finding&>(defect));
  std::vector<std::string> hidden;
  if (!defect.found.empty()) hidden.push_back(counted(defect.found.size(), "byte"));
  if (defect.overrun && defect.overrun->text) {
    hidden.push_back(counted(defect.overrun->text->size(), "character") + " of text");
    defect.overrun->text.reset();
  }
  defect.found.clear();
  if (hidden.empty()) return;
  defect.message +=
      fmt::format(". Found there: <masked: {}; `verify` shows them>", fmt::join(hidden, ", "));
}

/// Its sentences may name the thread that holds it.
void Masker::mask(Suspect& suspect) {
  mask_words(suspect.description);
  mask(suspect.path);
}

void Masker::mask(Path& path) {
  for (PathStep& step : path.steps) mask_words(step.via);
  if (path.root == nullptr) return;
  Root& root = masked_roots_.emplace_back(*path.root);
  mask_words(root.owner);
  path.root = &root;
}

void Masker::mask(NativeMemory& native) {
  auto& [anonymous_bytes, is_exact, areas, allocator, malloc, owners, unreferenced,
         unreferenced_bytes, held_natively_bytes, tracked] = native;
  for (NativeOwner& owner : owners) mask(owner.path);
  for (UnreferencedBlocks& blocks : unreferenced) blocks.text.clear();
}

void Masker::mask(Leaks& leaks) {
  auto& [reachable_bytes, suspects, duplicate_strings, direct_buffers] = leaks;
  for (Suspect& suspect : suspects) mask(suspect);
  for (auto& [text, copies, wasted_bytes, example, length] : duplicate_strings.worst) {
    text = fmt::format("<masked: {}; `inspect CORE {}` shows them>", counted(length, "character"),
                       example);
  }
}

void Masker::mask_explanation(std::string& text) const {
  text = masking::mask_account_of_damage(text, memory());
}

}  // namespace vmcore::report
