#include "vmcore/analysis/crash/fault_context.hpp"

#include <algorithm>

#include <csignal>
#include "analysis/crash/probe.hpp"
#include "analysis/place_finder.hpp"
#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/elf/disassembler.hpp"

namespace vmcore {

FaultContext read_fault_context(const Process& process, const Runtime* runtime,
                                const CrashScene& scene, Findings& findings) {
  constexpr std::uint64_t kStackWords = 16;
  if (!has_telling_registers(scene)) return {};
  const Registers& registers = *scene.crash->registers;
  FaultContext context;
  std::vector<unsigned> numbers;
  // A jump to memory that holds no code has no instruction to blame.
  if (scene.crash->fault_address() != registers.pc || scene.crash->signal->number != SIGSEGV) {
    findings.attempt("the failing instruction", [&] {
      const std::optional<Instruction> instruction = elf::Disassembler(process).at(registers.pc);
      if (!instruction) return;
      context.instruction = instruction->text;
      numbers = process.cpu->registers_in(*instruction);
    });
  }
  const std::size_t operands = numbers.size();
  for (unsigned number = 0; number < process.cpu->register_names.size(); ++number) {
    if (std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  }

  PlaceFinder finder(process, runtime, scene.threads, findings);
  const auto meaning_of = [&](std::uint64_t word) {
    std::optional<Place> place;
    probe(findings, "what a register points to", [&] { place = finder.meaning_of(word); });
    return place;
  };
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::uint64_t word = registers.general.at(numbers[i]);
    std::optional<Place> place = word != 0 ? meaning_of(word) : Place{.description = "null"};
    if (place) context.registers.push_back({numbers[i], std::move(*place), i < operands});
  }
  for (std::uint64_t offset = 0; offset < kStackWords * kWord; offset += kWord) {
    const auto word = process.memory.try_read<std::uint64_t>(registers.sp + offset);
    if (auto place = word ? meaning_of(*word) : std::nullopt)
      context.stack.push_back({offset, std::move(*place)});
  }
  return context;
}

}  // namespace vmcore
