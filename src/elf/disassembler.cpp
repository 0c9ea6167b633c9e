#include "vmcore/elf/disassembler.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include <utility>
#include "elf/decoder_module/decoder.hpp"
#include "vmcore/base/error.hpp"

// From cmake/Disassembler.cmake.
extern "C" const std::uint8_t vmcore_decoder_module_start[];
extern "C" const std::uint8_t vmcore_decoder_module_end[];

namespace vmcore::elf {
namespace {

auto* load_decoder_module() {
  const auto bytes = reinterpret_cast<std::uintptr_t>(vmcore_decoder_module_end) -
                     reinterpret_cast<std::uintptr_t>(vmcore_decoder_module_start);
  // It stays open, since the loader knows a library by its path.
  const int file = memfd_create("vmcore-disassembler", MFD_CLOEXEC);
  const bool is_written = std::cmp_equal(write(file, vmcore_decoder_module_start, bytes), bytes);
  void* module =
      is_written ? dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW) : nullptr;
  if (module == nullptr) {
    const std::string why = is_written ? dlerror() : std::strerror(errno);
    close(file);
    throw InputError(
        FindingKind::missing_file,
        fmt::format(
            "the disassembler cannot be loaded from memory ({}); it needs /proc and memfd_create",
            why));
  }
  return reinterpret_cast<decltype(&vmcore_new_decoder)>(dlsym(module, "vmcore_new_decoder"));
}

InstructionDecoder* new_decoder(const Cpu& cpu) {
  static auto* const kFactory = load_decoder_module();
  return kFactory(std::string(cpu.llvm_triple).c_str(), std::string(cpu.llvm_features).c_str());
}

std::string with_single_spaces(const std::string& text) {
  std::istringstream words(text);
  std::string joined;
  for (std::string word; words >> word;) joined += (joined.empty() ? "" : " ") + word;
  return joined;
}

}  // namespace

Disassembler::Disassembler(const Process& process)
    : memory_(process.memory), decoder_(new_decoder(*process.cpu)) {}

Disassembler::~Disassembler() = default;

std::optional<Instruction> Disassembler::at(Address address) const {
  constexpr std::size_t kLongest = 15;
  std::array<std::uint8_t, kLongest> bytes{};
  std::size_t count = kLongest;
  while (count != 0 && !memory_.try_copy(address, std::span(bytes).first(count))) --count;
  if (count == 0) return std::nullopt;

  const DecodedInstruction decoded =
      decoder_->decode(std::span(bytes).first(count), address.value());
  const std::string text = with_single_spaces(decoded.text.data());
  const ControlFlow other = decoded.is_jump ? ControlFlow::jump : ControlFlow::next;
  return Instruction{{address, address + std::max<std::uint64_t>(decoded.bytes, 1)},
                     text.empty() ? "(bad)" : text,
                     decoded.is_call ? ControlFlow::call : other,
                     Address(decoded.target),
                     Address(decoded.data)};
}

std::vector<Instruction> Disassembler::in(AddressRange range) const {
  std::vector<Instruction> instructions;
  for (Address next = range.begin; range.contains(next); next = instructions.back().range.end) {
    std::optional<Instruction> instruction = at(next);
    if (!instruction) break;
    instructions.push_back(std::move(*instruction));
  }
  return instructions;
}

}  // namespace vmcore::elf
