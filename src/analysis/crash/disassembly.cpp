#include "vmcore/analysis/crash/disassembly.hpp"

#include <algorithm>

#include "analysis/crash/native_calls.hpp"
#include "analysis/crash/probe.hpp"
#include "analysis/place_finder.hpp"
#include "vmcore/base/native_limits.hpp"

namespace vmcore {
namespace {

class CodeAnnotator {
 public:
  CodeAnnotator(const Process& process, const Runtime* runtime, Findings& findings)
      : native_(process), findings_(findings) {
    if (runtime != nullptr && runtime->has(Part::code))
      findings.attempt("the generated code", [&] { generated_ = runtime->code_reader(); });
  }

  /// Empty if it is not known where the code starts.
  AddressRange extent_of(Address address) {
    const std::optional<GeneratedCode> code = generated_at(address);
    const AddressRange range = code ? code->instructions : native_.function_at(address);
    return range.size() <= NativeLimits::kFunctionBytes ? range : AddressRange();
  }

  std::string callee_of(const Instruction& instruction) {
    if (std::string import = native_.import_called_by(instruction); !import.empty()) return import;
    if (!instruction.target) return {};
    const std::optional<GeneratedCode> code = generated_at(instruction.target);
    return code ? code->name : native_.locate({instruction.target}).symbol;
  }

  std::vector<Frame> frames_of(const Instruction& instruction) {
    std::vector<Frame> frames;
    if (generated_)
      findings_.attempt("the Java lines",
                        [&] { frames = generated_->frames_at(instruction.range.end); });
    const elf::NativeFrame native{instruction.range.begin};
    for (const elf::SourceFrame& source : native_.source_of(native))
      frames.push_back(native_frame_at(native_.locate(native), native, source));
    return frames;
  }

 private:
  std::optional<GeneratedCode> generated_at(Address address) {
    std::optional<GeneratedCode> code;
    if (generated_)
      probe(findings_, "the generated code", [&] { code = generated_->code_at(address); });
    return code;
  }

  elf::NativeCode native_;
  std::unique_ptr<CodeReader> generated_;
  Findings& findings_;
};

}  // namespace

Disassembly disassemble(const Process& process, const Runtime* runtime, Address address,
                        std::uint64_t most, Findings& findings) {
  constexpr std::uint64_t kBytesOfUnknownCode = 256;
  CodeAnnotator annotator(process, runtime, findings);
  address = address - address.value() % process.cpu->instruction_alignment;
  AddressRange extent = annotator.extent_of(address);
  // An address in a compiled method's header, as its log gives it, stands for its code.
  const Address start = extent.empty() || extent.contains(address) ? address : extent.begin;
  if (extent.empty()) extent = {address, address + kBytesOfUnknownCode};

  // Constants lie among the instructions, so the address is trusted over what leads up to it.
  const elf::Disassembler disassembler(process);
  std::vector<Instruction> all = disassembler.in({extent.begin, start});
  if (!all.empty() && all.back().range.end > start) all.pop_back();
  const std::size_t before = all.size();
  std::ranges::move(disassembler.in({start, extent.end}), std::back_inserter(all));
  if (all.size() == before) {
    const bool is_in_file = process.module_at(start) != nullptr;
    throw InputError(
        FindingKind::missing_memory,
        fmt::format("{} is {}; {}", address, describe(process.memory.presence(start)),
                    is_in_file ? "--sysroot can supply its library" : "check the address"));
  }

  const std::size_t count = std::min<std::uint64_t>(most, all.size());
  const std::size_t first = std::min(before - std::min(before, count / 3), all.size() - count);
  Disassembly result{address,
                     PlaceFinder(process, runtime, {}, findings).find(address).description};
  result.omitted = all.size() - count;
  for (const Instruction& each : std::span(all).subspan(first, count))
    result.lines.push_back({each, extent.contains(each.target) ? "" : annotator.callee_of(each),
                            annotator.frames_of(each)});
  return result;
}

}  // namespace vmcore
