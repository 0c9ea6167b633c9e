#include "vmcore/report/crash.hpp"

#include <algorithm>

#include <set>
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/cpu/cpu.hpp"
#include "vmcore/report/frames.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report {
namespace {

std::span<const std::string_view> names_of(const Registers& registers) {
  return registers.cpu != nullptr ? registers.cpu->register_names : std::span<std::string_view>();
}

/// A screen has room for the instruction's, the last ones, which hold the frame, and the first.
std::vector<unsigned> registers_to_show(const CrashScene& scene, Detail detail) {
  constexpr std::size_t kMostOnScreen = 17;
  constexpr std::size_t kOfFrame = 5;
  const std::size_t count = names_of(*scene.crash->registers).size();
  const std::size_t most = detail == Detail::all ? count : std::min(count, kMostOnScreen);
  std::set<unsigned> numbers;
  for (const RegisterMeaning& each : scene.context.registers) {
    if (each.is_operand) numbers.insert(each.number);
  }
  for (unsigned number = 0; number < count; ++number) {
    if (number + kOfFrame >= count) numbers.insert(number);
  }
  for (unsigned number = 0; numbers.size() < most; ++number) numbers.insert(number);
  return {numbers.begin(), numbers.end()};
}

void write_meanings(TextWriter& text, const CrashScene& scene, Detail detail) {
  constexpr std::size_t kShownOperands = 2;
  const std::span names = names_of(*scene.crash->registers);
  const FaultContext& context = scene.context;
  if (detail == Detail::one_screen) {
    for (const RegisterMeaning& each : first_of(context.registers, kShownOperands)) {
      if (each.is_operand) text.line("  {} is {}", names[each.number], each.place.description);
    }
    return;
  }
  text.blank();
  for (const RegisterMeaning& each : context.registers)
    text.line("  {:<3} is {}", names[each.number], each.place.description);
  text.blank();
  for (const StackWord& word : context.stack)
    text.line("  sp+{:#04x} {:#018x} is {}", word.offset, word.place.address.value(),
              word.place.description);
}

void write_context_members(JsonWriter& json, const CrashScene& scene) {
  json.text_or_null("instruction", scene.context.instruction);
  json.key("register_meanings").object([&] {
    for (const RegisterMeaning& each : scene.context.registers)
      json.member(names_of(*scene.crash->registers)[each.number], each.place.description);
  });
  json.objects("stack_words", scene.context.stack, [&](const StackWord& word) {
    json.member("offset", word.offset);
    json.member("value", word.place.address);
    json.member("meaning", word.place.description);
  });
}

void write_cause_members(JsonWriter& json, const CrashCauses& causes) {
  const auto method_of = [](const CompileTask& task) {
    return fmt::format("{}.{}", task.method->class_name, task.method->name);
  };
  json.text_or_null("compiling", causes.compiling ? method_of(*causes.compiling) : "");
  json.key("compile_task");
  if (const std::optional<CompileTask>& task =
          causes.compiling ? causes.compiling : causes.running) {
    json.object([&] {
      json.member("method", method_of(*task));
      json.member("descriptor", task->method->descriptor);
      json.member("compiler", task->compiler);
      json.member("tier", task->tier);
      json.member("id", task->id);
      json.member("osr_bci", task->osr_bci);
      json.member("exclude", task->exclude_option);
    });
  } else {
    json.null();
  }
  const std::optional<MappedFileFault>& fault = causes.mapped_file;
  json.text_or_null("mapped_file", fault ? fault->file->path : "");
  json.member("mapped_file_offset", fault ? std::optional(fault->offset) : std::nullopt);
}

void write_signal_members(JsonWriter& json, const Crash& crash) {
  constexpr std::array kAccesses{"read", "write", "execute"};
  const std::optional<Signal>& signal = crash.signal;
  json.member("signal", signal ? std::optional(signal_name(signal->number)) : std::nullopt);
  json.member("signal_code", signal ? std::optional(signal->code) : std::nullopt);
  json.member("sender_pid",
              signal && signal->code <= 0 ? std::optional(signal->sender_pid) : std::nullopt);
  json.member("fault_address", crash.fault_address());
  json.text_or_null("access",
                    crash.access ? kAccesses.at(static_cast<std::size_t>(*crash.access)) : "");
  json.member("pc", crash.registers ? std::optional(crash.registers->pc) : std::nullopt);
  if (!crash.registers) return json.key("registers").null();
  const std::span names = names_of(*crash.registers);
  json.key("registers").object([&] {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Address value(crash.registers->general[i]);
      json.member(names[i], crash.masked_registers[i] ? std::nullopt : std::optional(value));
    }
  });
}

}  // namespace

void write_registers(TextWriter& text, const CrashScene& scene, Detail detail) {
  const Crash& crash = *scene.crash;
  const std::string& instruction = scene.context.instruction;
  constexpr std::size_t kPerLine = 4;
  const std::optional<Address> address = crash.fault_address();
  text.line("{} (code {}){}{}", signal_name(crash.signal->number), crash.signal->code,
            address ? fmt::format(" for address {}", *address) : "",
            instruction.empty() ? "" : ", at the instruction " + instruction);
  const std::span names = names_of(*crash.registers);
  const std::vector<unsigned> shown = registers_to_show(scene, detail);
  for (std::size_t first = 0; first < shown.size(); first += kPerLine) {
    std::string line;
    for (const unsigned i :
         std::span(shown).subspan(first, std::min(kPerLine, shown.size() - first))) {
      line += crash.masked_registers[i]
                  ? fmt::format("  {:<3} {:>18}", names[i], kMask)
                  : fmt::format("  {:<3} {:#018x}", names[i], crash.registers->general[i]);
    }
    text.line("{}", line);
  }
  write_meanings(text, scene, detail);
}

void write_crash(TextWriter& text, const CrashScene& scene, Detail detail) {
  constexpr std::size_t kStackLines = 10;
  if (const JavaThread* thread = scene.crashed_thread(); thread && !thread->frames.empty()) {
    detail == Detail::all ? write_frame_lines(text, thread->frames)
                          : write_short_stack(text, thread->frames, kStackLines);
    text.blank();
  }
  if (has_telling_registers(scene)) {
    write_registers(text, scene, detail);
    text.blank();
  }
}

void write_crash(JsonWriter& json, const CrashScene& scene) {
  if (!scene.crash) return json.key("crash").null();
  const Crash& crash = *scene.crash;
  const JavaThread* thread = scene.crashed_thread();
  json.key("crash").object([&] {
    json.member("kind", name_of(crash.kind));
    write_signal_members(json, crash);
    write_context_members(json, scene);
    write_cause_members(json, scene.causes);
    json.text_or_null("message", crash.message);
    json.text_or_null("source", crash.source);
    json.member("thread", thread != nullptr ? std::optional(thread->name) : std::nullopt);
    json.member("tid", thread != nullptr ? std::optional(thread->tid) : std::nullopt);
    json.objects("frames", thread != nullptr ? std::span(thread->frames) : std::span<const Frame>(),
                 [&](const Frame& frame) { write_frame_members(json, frame); });
  });
}

void write_diagnoses(TextWriter& text, std::span<const Diagnosis> diagnoses, std::size_t most) {
  for (const Diagnosis& each : diagnoses.first(std::min(most, diagnoses.size()))) {
    const std::string_view name = each.command.substr(0, each.command.find(' '));
    // The headline says all there is about a corrupt heap.
    text.line("{}Next: vmcore-analyze {} CORE{}",
              each.kind == DiagnosisKind::heap_corruption ? "" : each.message + ' ', name,
              each.command.substr(name.size()));
  }
  if (diagnoses.size() > most)
    text.line("{} more; --json lists all", with_commas(diagnoses.size() - most));
}

void write_diagnoses(JsonWriter& json, std::span<const Diagnosis> diagnoses) {
  json.objects("diagnoses", diagnoses, [&](const Diagnosis& each) {
    json.member("kind", name_of(each.kind));
    json.member("message", each.message);
    json.values("threads", each.threads);
    json.member("holder", each.holder);
    json.member("command", each.command);
  });
}

}  // namespace vmcore::report
