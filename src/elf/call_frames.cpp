#include "elf/call_frames.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>

#include "vmcore/base/error.hpp"
#include "vmcore/base/native_limits.hpp"

namespace vmcore::elf {
namespace {

using Expression = std::vector<Dwarf_Op>;

/// libdw reads only files, so the tables are copied into a file with one program header.
std::vector<std::uint8_t> tables_as_file(const Cpu& cpu, const AddressSpace& memory,
                                         const LoadedImage& image) {
  const auto& segments = image.segments();
  const auto index = std::ranges::find(segments, PT_GNU_EH_FRAME, &ImageSegment::type);
  if (index == segments.end()) return {};
  const Address at = index->range.begin;
  const auto holder = std::ranges::find_if(segments, [&](const ImageSegment& segment) {
    return segment.type == PT_LOAD && segment.range.contains(at);
  });
  // The index starts with the distance to .eh_frame, which some linkers put before it.
  const auto distance = memory.try_read<std::int32_t>(at + 4);
  if (holder == segments.end() || !distance) return {};
  const AddressRange range{std::min(at, at + 4 + *distance),
                           holder->range.begin + holder->file_size};
  if (range.size() > NativeLimits::kUnwindTableBytes || !range.contains(at) ||
      index->file_size > range.end - at || !memory.gaps(range).empty()) {
    return {};
  }
  struct Headers {
    Elf64_Ehdr file;
    Elf64_Phdr index;
  };
  const Headers headers{
      {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
       .e_type = ET_DYN,
       .e_machine = cpu.elf_machine,
       .e_version = EV_CURRENT,
       .e_phoff = sizeof(Elf64_Ehdr),
       .e_ehsize = sizeof(Elf64_Ehdr),
       .e_phentsize = sizeof(Elf64_Phdr),
       .e_phnum = 1},
      {.p_type = PT_GNU_EH_FRAME,
       .p_offset = sizeof(Headers) + (at - range.begin),
       .p_vaddr = at.value(),
       .p_filesz = index->file_size}};
  std::vector<std::uint8_t> file(sizeof headers + range.size());
  std::memcpy(file.data(), &headers, sizeof headers);
  memory.try_copy(range.begin, std::span(file).subspan(sizeof headers));
  return file;
}

/// Runs the operations that compilers, linkers and assembly code use in call frame rules.
class RuleMachine {
 public:
  RuleMachine(const AddressSpace& memory, const Registers& registers)
      : memory_(memory), registers_(registers) {}

  Address find_frame(const Expression& rule) { return frame_ = Address(run(rule)); }

  std::uint64_t saved_value(const Expression& rule) {
    const std::uint64_t result = run(rule);
    const bool is_value = rule.back().atom == DW_OP_stack_value || rule.back().atom == DW_OP_regx;
    return is_value ? result : memory_.read<std::uint64_t>(Address(result));
  }

 private:
  [[noreturn]] void fail() const {
    throw CorruptData(registers_.pc,
                      fmt::format("the unwind rules for {} cannot be followed", registers_.pc));
  }

  std::uint64_t pop() {
    if (stack_.empty()) fail();
    const std::uint64_t top = stack_.back();
    stack_.pop_back();
    return top;
  }

  std::uint64_t register_value(std::uint64_t number) const {
    if (number >= registers_.cpu->register_names.size()) fail();
    return registers_.general[number];
  }

  std::uint64_t run(const Expression& rule) {
    stack_.clear();
    for (const Dwarf_Op& operation : rule) stack_.push_back(result_of(operation));
    return pop();
  }

  std::uint64_t result_of(const Dwarf_Op& operation) {
    const unsigned atom = operation.atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts) return operation.number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      return register_value(atom - DW_OP_breg0) + operation.number;
    }
    switch (atom) {
      case DW_OP_call_frame_cfa:
        return frame_.value();
      case DW_OP_regx:
        return register_value(operation.number);
      case DW_OP_bregx:
        return register_value(operation.number) + operation.number2;
      case DW_OP_plus_uconst:
        return pop() + operation.number;
      case DW_OP_deref:
        return memory_.read<std::uint64_t>(Address(pop()));
      case DW_OP_stack_value:
        return pop();
      default:
        return result_of_binary(atom);
    }
  }

  std::uint64_t result_of_binary(unsigned atom) {
    const std::uint64_t right = pop();
    const std::uint64_t left = pop();
    switch (atom) {
      case DW_OP_plus:
        return left + right;
      case DW_OP_minus:
        return left - right;
      case DW_OP_mul:
        return left * right;
      case DW_OP_and:
        return left & right;
      case DW_OP_shl:
        return right < 64 ? left << right : 0;
      case DW_OP_ge:
        return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
      default:
        fail();
    }
  }

  const AddressSpace& memory_;
  const Registers& registers_;
  Address frame_;
  std::vector<std::uint64_t> stack_;
};

}  // namespace

struct CallFrames::Rules {
  Expression frame;
  std::vector<Expression> saved;  ///< empty where the callee saves nothing
  bool is_outermost = false;
};

CallFrames::CallFrames(const Cpu& cpu, const AddressSpace& memory, const LoadedImage& image)
    : cpu_(cpu),
      memory_(memory),
      file_(tables_as_file(cpu, memory, image)),
      elf_(nullptr, elf_end),
      table_(nullptr, dwarf_cfi_end) {
  if (file_.empty()) return;
  static const unsigned kVersion = elf_version(EV_CURRENT);
  static_cast<void>(kVersion);
  elf_.reset(elf_memory(reinterpret_cast<char*>(file_.data()), file_.size()));
  table_.reset(dwarf_getcfi_elf(elf_.get()));
}

CallFrames::CallFrames(const Cpu& cpu, const AddressSpace& memory, Dwarf_CFI* table,
                       std::uint64_t bias)
    : cpu_(cpu),
      memory_(memory),
      elf_(nullptr, elf_end),
      table_(table, [](Dwarf_CFI*) { return 0; }),
      bias_(bias) {}

CallFrames::~CallFrames() = default;

const CallFrames::Rules* CallFrames::rules_at(Address pc) const {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = rules_.try_emplace(pc);
  Dwarf_Frame* found = nullptr;
  if (!is_new || dwarf_cfi_addrframe(table_.get(), pc.value() - bias_, &found) != 0) {
    return known->second.get();
  }
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
  auto rules = std::make_unique<Rules>();
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(found, &operations, &count) != 0) return nullptr;
  rules->frame.assign(operations, operations + count);
  for (unsigned i = 0; i < cpu_.register_names.size(); ++i) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(found, static_cast<int>(i), room.data(), &operations, &count) != 0) {
      return nullptr;
    }
    rules->saved.emplace_back(operations, operations + count);
    // Without operations, a null pointer means "unchanged", and any other "undefined".
    if (i == cpu_.return_register && count == 0)
      rules->is_outermost = operations != nullptr || i == cpu_.pc_register;
  }
  known->second = std::move(rules);
  return known->second.get();
}

std::optional<Registers> CallFrames::caller_of(const Registers& callee, Address pc,
                                               bool trusts_sp) const {
  const Rules* rules = rules_at(pc);
  if (rules == nullptr) return std::nullopt;
  if (rules->is_outermost) return Registers();
  RuleMachine machine(memory_, callee);
  Registers caller = callee;
  auto& general = caller.general;
  const Expression& saved_fp = rules->saved[cpu_.fp_register];
  // The frame pointer leads to where the function saved its caller's.
  const bool is_by_fp = !trusts_sp && saved_fp.size() == 2 && saved_fp[1].atom == DW_OP_plus_uconst;
  const Expression by_fp{
      {.atom = DW_OP_constu, .number = callee.fp.value() - (is_by_fp ? saved_fp[1].number : 0)}};
  general[cpu_.sp_register] = machine.find_frame(is_by_fp ? by_fp : rules->frame).value();
  for (unsigned i = 0; i < cpu_.register_names.size(); ++i) {
    if (!rules->saved[i].empty()) general[i] = machine.saved_value(rules->saved[i]);
  }
  return cpu_.moved_to(caller, Address(general[cpu_.return_register]),
                       Address(general[cpu_.sp_register]), Address(general[cpu_.fp_register]));
}

AddressRange function_by_unwind_index(const AddressSpace& memory, const LoadedImage& image,
                                      Address pc) {
  // Version 1, with the encodings that every linker uses: pairs of 32-bit offsets from the index.
  constexpr std::uint32_t kUsualHeader = 0x3b031b01;
  constexpr std::uint64_t kHeaderBytes = 12;
  const auto index = std::ranges::find(image.segments(), PT_GNU_EH_FRAME, &ImageSegment::type);
  const Bytes bytes = index != image.segments().end() ? memory.view(index->range.begin) : Bytes();
  if (bytes.size() < kHeaderBytes || load<std::uint32_t>(bytes.data()) != kUsualHeader) return {};
  const auto count = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(load<std::uint32_t>(&bytes[8]), (bytes.size() - kHeaderBytes) / 8));
  const auto start_of = [&](std::uint64_t entry) {
    return index->range.begin + load<std::int32_t>(&bytes[kHeaderBytes + 8 * entry]);
  };
  std::uint32_t next = 0;
  for (std::uint32_t high = count; next < high;) {
    const std::uint32_t middle = next + (high - next) / 2;
    start_of(middle) <= pc ? next = middle + 1 : high = middle;
  }
  if (next == 0) return {};
  return {start_of(next - 1), next < count ? start_of(next) : pc + 1};
}

}  // namespace vmcore::elf
