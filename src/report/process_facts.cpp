#include "vmcore/report/process_facts.hpp"

#include <csignal>

#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/info.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report {
namespace {

/// Not the signal with which a debugger stopped the process to take a snapshot.
std::optional<Signal> fatal_signal(const Process& process) {
  return process.signal && process.signal->number != SIGSTOP ? process.signal : std::nullopt;
}

bool is_fault(const Signal& signal) {
  return signal.code > 0;
}

bool came_from_outside(const Signal& signal, const Process& process) {
  return !is_fault(signal) && signal.sender_pid != 0 && signal.sender_pid != process.pid;
}

std::string describe_last_signal(const Process& process) {
  const std::optional<Signal> signal = fatal_signal(process);
  if (!signal) return "none recorded";
  const std::string name = signal_name(signal->number);
  if (is_fault(*signal)) return fmt::format("{} at address {}", name, signal->fault_address);
  if (came_from_outside(*signal, process)) {
    return fmt::format("{}, sent by pid {}", name, signal->sender_pid);
  }
  return signal->sender_pid == 0
             ? name
             : name + ", raised by the process itself; the VM's crash log, if any, has the cause";
}

std::optional<std::string> module_name_at(const Process& process, Address pc) {
  const Module* module = process.module_at(pc);
  return module != nullptr ? std::optional<std::string>(module->name()) : std::nullopt;
}

std::string place_of(const Process& process, Address pc) {
  const Module* module = process.module_at(pc);
  return module != nullptr ? fmt::format("{}+{:#x}", module->name(), module->offset_of(pc)) : "";
}

void write_nulls(JsonWriter& json, std::initializer_list<const char*> keys) {
  for (const char* key : keys) json.key(key).null();
}

void write_empty_lists(JsonWriter& json, std::initializer_list<const char*> keys) {
  for (const char* key : keys) json.key(key).array([] {});
}

void write_noted_facts(JsonWriter& json, const Process& process) {
  write_identity(json, process, {});
  json.key("java_command").null();
  json.objects("os_threads", process.threads, [&](const OsThread& thread) {
    json.member("tid", thread.tid);
    json.member("pc", thread.registers.pc);
    json.member("sp", thread.registers.sp);
    json.member("module", module_name_at(process, thread.registers.pc));
  });
  write_modules(json, process);
}

void write_noted_crash(JsonWriter& json, const Process& process, const Signal& signal) {
  // A SIGABRT that the VM raised hides whether a fault, an error or a full heap came before it.
  std::optional<std::string_view> kind;
  if (is_fault(signal)) kind = "signal";
  if (came_from_outside(signal, process)) kind = "killed";
  json.member("kind", kind);
  json.member("signal", signal_name(signal.number));
  json.member("fault_address",
              is_fault(signal) ? std::optional(signal.fault_address) : std::nullopt);
  json.reference("pc", process.threads.empty() ? Address() : process.threads.front().registers.pc);
  json.member("message", describe_last_signal(process));
  json.key("thread").null();
  write_empty_lists(json, {"frames"});
}

}  // namespace

void write_process_facts(TextWriter& text, const Process& process, std::uint64_t top) {
  Table facts("<<");
  facts.row({"Process",
             process.pid == 0 ? "unknown" : fmt::format("{}, pid {}", process.name, process.pid)});
  if (!process.arguments.empty()) {
    constexpr std::size_t kShorterThanKept = 76;  // so that a line which the kernel cut ends in ...
    facts.row({"Command", with_mask_hint(shorten(process.arguments, kShorterThanKept))});
  }
  facts.row({"Signal", describe_last_signal(process)});
  facts.row({"VM", process.bytes_cut_off != 0
                       ? "unknown: the core is cut short, and the VM's tables are lost"
                       : "unknown: the VM's tables cannot be read"});
  facts.write(text);

  text.blank();
  text.line("Threads: {}", with_commas(process.threads.size()));
  Table threads(">><");
  for (const OsThread& thread : first_of(process.threads, top)) {
    const Address pc = thread.registers.pc;
    threads.row({fmt::to_string(thread.tid), show(pc), place_of(process, pc)});
  }
  threads.write(text, 2);
  text.omitted(top, process.threads.size());

  text.blank();
  text.line("Modules: {}", with_commas(std::ranges::count_if(process.modules, &Module::is_elf)));
  Table modules("><<");
  for (const Module& module : process.modules) {
    if (module.is_elf) modules.row({show(module.range.begin), module.build_id, module.path});
  }
  modules.write(text, 2);
}

void write_process_as_summary(JsonWriter& json, const Process& process) {
  write_noted_facts(json, process);
  if (const std::optional<Signal> signal = fatal_signal(process)) {
    json.key("crash").object([&] { write_noted_crash(json, process, *signal); });
  } else {
    json.key("crash").null();
  }
  json.key("heap").object(
      [&] { write_nulls(json, {"used_bytes", "objects", "max_bytes", "gc_in_progress", "gc"}); });
  write_nulls(json, {"headline", "signature", "loaded_classes"});
  write_empty_lists(json, {"top_classes", "diagnoses", "gauges", "threads", "deadlocks"});
}

void write_process_as_info(JsonWriter& json, const Process& process) {
  write_noted_facts(json, process);
  json.key("command_line").null();
  write_empty_lists(json, {"jvm_args"});
  for (const char* key : {"flags", "flag_origins", "properties", "counters"}) {
    json.key(key).object([] {});
  }
}

}  // namespace vmcore::report
