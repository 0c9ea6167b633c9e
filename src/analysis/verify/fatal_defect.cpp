#include <algorithm>
#include <csignal>

#include "analysis/verify/explain.hpp"
#include "model/reference_decoder.hpp"
#include "vmcore/model/crash.hpp"

namespace vmcore {
namespace {

/// How surely the failing thread was at a defect, surest first.
enum class Contact { target_in_register, place_in_register, target_on_stack, place_on_stack, none };

class CrashContacts {
 public:
  CrashContacts(const Runtime& runtime, const Crash& crash) : decoder_(runtime) {
    constexpr std::uint64_t kInnermostBytes = 512;
    const Registers& registers = crash.registers ? *crash.registers : crash.os_thread->registers;
    for (const std::uint64_t word : registers.general) in_registers_.emplace_back(word);
    if (const std::optional<Address> fault = crash.fault_address()) fault_ = *fault;
    for (std::uint64_t at = 0; at < kInnermostBytes; at += kWord)
      on_stack_.push_back(
          runtime.memory().try_read<Address>(registers.sp + at).value_or(Address()));
  }

  Contact with(const Defect& defect, AddressRange extent) const {
    constexpr std::uint64_t kHeaderBytes = 24;
    if (defect.target &&
        (fault_ - defect.target < kHeaderBytes || holds_target(in_registers_, defect)))
      return Contact::target_in_register;
    if (holds_place(in_registers_, defect, extent)) return Contact::place_in_register;
    if (defect.target && holds_target(on_stack_, defect)) return Contact::target_on_stack;
    return holds_place(on_stack_, defect, extent) ? Contact::place_on_stack : Contact::none;
  }

 private:
  bool holds_target(std::span<const Address> words, const Defect& defect) const {
    const Address as_stored(decoder_.as_stored(defect.target));
    return std::ranges::any_of(
        words, [&](Address word) { return word == defect.target || word == as_stored; });
  }

  /// An unparsed range may be long, and only its start is known to be damaged.
  static bool holds_place(std::span<const Address> words, const Defect& defect,
                          AddressRange extent) {
    constexpr std::uint64_t kNearBytes = 256;
    extent.end = std::min(extent.end, extent.begin + kNearBytes);
    return std::ranges::any_of(words, [&](Address word) {
      return word && (word == defect.address || extent.contains(word));
    });
  }

  ReferenceDecoder decoder_;
  std::vector<Address> in_registers_;
  std::vector<Address> on_stack_;
  Address fault_;
};

bool is_failure(const Crash& crash) {
  const bool is_at_breakpoint = crash.signal && crash.signal->number == SIGTRAP;
  return (crash.kind == CrashKind::signal || crash.kind == CrashKind::fatal_error) &&
         crash.os_thread != nullptr && !is_at_breakpoint;
}

}  // namespace

void find_fatal_defect(Evidence& evidence) {
  if (evidence.defects.empty()) return;
  const Runtime& runtime = evidence.runtime;
  Findings reported_by_summary;
  const std::optional<Crash> crash = runtime.crash(reported_by_summary);
  if (!crash || !is_failure(*crash)) return;
  const CrashContacts contacts(runtime, *crash);
  Defect* fatal = nullptr;
  Contact surest = Contact::none;
  for (Defect& defect : evidence.defects) {
    if (defect.severity != Severity::corrupt || !runtime.gc().is_in_heap(defect.address)) continue;
    const Contact contact = contacts.with(defect, extent_of(defect, evidence));
    if (fatal == nullptr || contact < surest) fatal = &defect;
    surest = std::min(surest, contact);
  }
  // A collector reads every live object, so it may have gone astray well after it met the damage.
  const bool is_in_collector = !runtime.native_names().vm_thread_name(*crash->os_thread).empty();
  if (fatal != nullptr && (surest != Contact::none || is_in_collector)) fatal->ended_process = true;
}

}  // namespace vmcore
