#include "openj9/system_dump.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <csignal>
#include <map>
#include <set>
#include <sstream>

#include "openj9/objects.hpp"
#include "vmcore/cpu/cpu.hpp"
#include "vmcore/model/java_string.hpp"
#include "vmcore/model/native_crash.hpp"

namespace vmcore::openj9 {
namespace {

constexpr auto kReasons = std::to_array<std::pair<std::string_view, DumpReason>>({
    {"J9RASdumpAgent::J9RAS_DUMP_ON_GP_FAULT", DumpReason::fault},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_ABORT_SIGNAL", DumpReason::abort},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_EXCEPTION_SYSTHROW", DumpReason::exception},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_EXCEPTION_THROW", DumpReason::exception},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_EXCEPTION_CATCH", DumpReason::exception},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_EXCEPTION_DESCRIBE", DumpReason::exception},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_TRACE_ASSERT", DumpReason::assertion},
    {"J9RASdumpAgent::J9RAS_DUMP_ON_CORRUPT_CACHE", DumpReason::corrupt_cache},
});

std::optional<DumpEvent> event_in(const Vm& vm, const Capability& fields,
                                  const StructPtr& context) {
  const std::uint64_t flags = context.integer(fields.member("J9RASdumpContext::eventFlags"));
  const Address thread = context.pointer(fields.member("J9RASdumpContext::onThread"));
  if (!std::has_single_bit(flags) ||
      (flags & fields.constant("J9RASdumpAgent::J9RAS_DUMP_ON_ANY")) == 0 ||
      (thread &&
       vm.memory().try_read<Address>(thread + fields.member("J9VMThread::javaVM").offset) !=
           vm.java_vm().address()))
    return std::nullopt;
  DumpEvent event;
  for (const auto& [name, reason] : kReasons) {
    if (fields.has(name) && std::cmp_equal(flags, fields.constant(name))) event.reason = reason;
  }
  const StructPtr data = context.follow(fields.member("J9RASdumpContext::eventData"));
  if (event.reason == DumpReason::exception && data)
    event.exception = data.pointer(fields.member("J9RASdumpEventData::exceptionRef"));
  return event;
}

/// The VM's text on a fault is words such as "Signal_Number=0000000b", all hexadecimal.
std::map<std::string, std::uint64_t> read_fault_text(const Vm& vm) {
  const Capability fields = vm.capability("dump_event");
  const StructPtr info = vm.ras().follow(fields.member("J9RAS::crashInfo"));
  std::map<std::string, std::uint64_t> values;
  std::istringstream words(info ? info.c_string(fields.member("J9RASCrashInfo::gpInfo")) : "");
  for (std::string word; words >> word;) {
    std::ranges::transform(word, word.begin(),
                           [](unsigned char each) { return std::tolower(each); });
    const std::size_t equals = word.find('=');
    std::uint64_t value = 0;
    if (equals != std::string::npos &&
        std::from_chars(&word[equals + 1], word.data() + word.size(), value, 16).ec == std::errc())
      values.emplace(word.substr(0, equals), value);
  }
  return values;
}

std::optional<Crash> fault_in_text(const Vm& vm) {
  const std::map<std::string, std::uint64_t> values = read_fault_text(vm);
  const auto value_of = [&](std::string_view name, std::uint64_t otherwise = 0) {
    const auto found = values.find(std::string(name));
    return found != values.end() ? found->second : otherwise;
  };
  const Process& process = vm.process();
  const std::uint64_t number = value_of("signal_number");
  if (number == 0 || number >= NSIG || process.threads.empty()) return std::nullopt;
  SignalFrame frame;
  frame.signal = {static_cast<int>(number), static_cast<int>(value_of("signal_code")),
                  Address(value_of("inaccessibleaddress"))};
  const Cpu& cpu = *process.cpu;
  Registers registers{.cpu = &cpu};
  for (unsigned i = 0; i < cpu.register_names.size(); ++i)
    registers.general.at(i) = value_of(cpu.register_names[i], value_of(fmt::format("r{}", i)));
  frame.registers = cpu.moved_to(registers, Address(registers.general.at(cpu.pc_register)),
                                 Address(registers.general.at(cpu.sp_register)),
                                 Address(registers.general.at(cpu.fp_register)));
  return crash_in_handler(process, frame, &process.threads.front());
}

std::optional<Crash> crash_by_exception(const Vm& vm, Address reference) {
  const std::optional<Object> exception =
      reference ? Object::at(vm, vm.objects().in_root(reference)) : std::nullopt;
  const std::optional<Object> throwable =
      exception ? exception->as("java.lang.Throwable") : std::nullopt;
  // A dump at any other exception is a snapshot that somebody asked for.
  if (!throwable || !exception->as("java.lang.OutOfMemoryError")) return std::nullopt;
  const std::optional<Object> message = throwable->follow("detailMessage");
  return Crash{.kind = CrashKind::out_of_memory,
               .message = std::string(kJavaOutOfMemory) +
                          (message ? StringReader(vm).text(*message, Limits::kValueCharacters)
                                   : "Java heap space"),
               .os_thread = &vm.process().threads.front()};
}

}  // namespace

/// The event is in a structure on the thread's stack, which the functions that it called point to.
std::optional<DumpEvent> find_dump_event(const Vm& vm) {
  constexpr std::uint64_t kMostBytes = 1U << 18;
  const Process& process = vm.process();
  if (process.threads.size() != 1) return std::nullopt;
  const Capability fields = vm.capability("dump_event");
  const Address sp(align_up(process.threads.front().registers.sp.value(), kWord));
  const Bytes stack = process.memory.view(sp);
  const Address java_vm = vm.java_vm().address();
  std::set<Address> pointed_to;
  for (std::uint64_t at = 0; at + kWord <= std::min<std::uint64_t>(stack.size(), kMostBytes);
       at += kWord) {
    const auto word = load<Address>(&stack[at]);
    const Address start = sp + at - fields.member("J9RASdumpContext::javaVM").offset;
    if (word == java_vm && pointed_to.contains(start)) {
      if (const std::optional<DumpEvent> event = event_in(vm, fields, vm.at(start))) return event;
    }
    if (word - sp < kMostBytes) pointed_to.insert(word);
  }
  return std::nullopt;
}

void undo_fork(const Vm& vm, const DumpEvent* event, Process& process) {
  const Capability fields = vm.capability("dump_event");
  const auto pid = static_cast<std::int32_t>(vm.ras().integer(fields.member("J9RAS::pid")));
  if (process.threads.size() != 1 || pid <= 0 || pid == process.pid) return;
  process.threads.front().tid =
      static_cast<std::int32_t>(vm.ras().integer(fields.member("J9RAS::tid")));
  if (process.signal && process.signal->sender_pid == process.pid) process.signal->sender_pid = pid;
  process.pid = pid;
  // The child has the name of its thread.
  const std::string program = process.arguments.substr(0, process.arguments.find(' '));
  if (!program.empty()) process.name = program.substr(program.rfind('/') + 1);
  if (event != nullptr && event->reason != DumpReason::fault && event->reason != DumpReason::abort)
    process.signal.reset();
}

std::optional<Crash> read_crash(const Vm& vm, const DumpEvent* event, Findings& findings) {
  const Process& process = vm.process();
  std::optional<Crash> crash = native_crash(process, elf::NativeCode(process));
  const auto gave_up = [&](const char* message) {
    return Crash{
        .kind = CrashKind::fatal_error, .message = message, .os_thread = &process.threads.front()};
  };
  switch (event != nullptr ? event->reason : DumpReason::fault) {
    case DumpReason::fault:
      // Without the libraries, the stack cannot be followed back to the signal.
      if (!crash || !crash->first_handler) {
        findings.attempt("the VM's record of the fault", [&] {
          if (std::optional<Crash> fault = fault_in_text(vm)) crash = std::move(fault);
        });
      }
      break;
    case DumpReason::abort:
      if (crash && !crash->first_handler) crash->signal->number = SIGABRT;
      break;
    case DumpReason::exception:
      crash = crash_by_exception(vm, event->exception);
      break;
    case DumpReason::assertion:
      crash = gave_up("an assertion in the VM failed");
      break;
    case DumpReason::corrupt_cache:
      crash = gave_up("the shared class cache is corrupt");
      break;
    case DumpReason::request:
      return std::nullopt;
  }
  if (crash && event != nullptr) {
    crash->is_reported_by_vm = true;
    crash->first_handler = {};
  }
  return crash;
}

}  // namespace vmcore::openj9
