#include "cpu/x86_64/register_values.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace vmcore::x86_64 {
namespace {

using Known = std::optional<std::uint64_t>;

/// The DWARF number of a register of any width, such as "%esi".
std::optional<unsigned> register_number(std::string_view name) {
  constexpr std::array<std::string_view, 8> kOld{"ax", "dx", "cx", "bx", "si", "di", "bp", "sp"};
  if (!name.starts_with('%') || name.size() < 3) return std::nullopt;
  name.remove_prefix(1);
  unsigned number = 0;
  if (name[0] == 'r' && std::from_chars(&name[1], name.end(), number).ec == std::errc())
    return number < 16 ? std::optional(number) : std::nullopt;
  if (name[0] == 'r' || name[0] == 'e') name.remove_prefix(1);
  for (const std::string_view each : kOld) {
    const bool is_byte = each[1] == 'x' && name.size() == 2 && name[0] == each[0] &&
                         (name[1] == 'l' || name[1] == 'h');
    if (name.starts_with(each) || is_byte) return number;
    ++number;
  }
  return std::nullopt;
}

/// Of "0x10", "-0x8" or nothing at all.
std::uint64_t parse_number(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number, 16);
  return is_negative ? -number : number;
}

/// "movq 0x8(%rdi), %rax" in its three parts. An only operand is the destination.
struct Operation {
  explicit Operation(std::string_view text) : mnemonic(text.substr(0, text.find(' '))) {
    const std::string_view operands = text.substr(std::min(text.size(), mnemonic.size() + 1));
    const std::size_t comma = operands.rfind(", ");
    source = comma != std::string_view::npos ? operands.substr(0, comma) : "";
    destination = comma != std::string_view::npos ? operands.substr(comma + 2) : operands;
  }

  bool is_any_of(std::initializer_list<std::string_view> stems) const {
    return std::ranges::any_of(stems,
                               [&](std::string_view each) { return mnemonic.starts_with(each); });
  }

  bool may_write(unsigned number) const {
    if (is_any_of({"cmpq", "cmpl", "cmpb", "test", "nop", "endbr"})) return false;
    if (is_any_of({"push", "pop"}))
      return number == register_number("%rsp") ||
             (is_any_of({"pop"}) && number == register_number(destination));
    // Others, such as a division, write registers that they do not name.
    return !is_any_of({"mov", "lea", "xor", "add", "sub", "and", "or", "sh", "sa", "cmov", "set",
                       "vmov", "pxor", "cvt"}) ||
           mnemonic == "leave" || number == register_number(destination);
  }

  std::string_view mnemonic;
  std::string_view source;
  std::string_view destination;
};

/// Follows a value backwards through copies and loads, to a constant or a register that is known.
class ValueTracer {
 public:
  ValueTracer(const AddressSpace& memory, std::span<const Instruction> code)
      : memory_(memory), code_(code.last(std::min(code.size(), kMostInstructions))) {}

  void know_at_start(unsigned number, std::uint64_t value) { at_start_[number] = value; }
  void know_at_end(unsigned number, std::uint64_t value) { at_end_[number] = value; }
  Known at_end(unsigned number) const { return before(code_.size(), number); }

 private:
  static constexpr std::size_t kMostInstructions = 32;

  Known before(std::size_t index, unsigned number) const {
    const auto writes = [&](const Instruction& each) {
      return Operation(each.text).may_write(number);
    };
    if (at_end_.contains(number) && std::ranges::none_of(code_.subspan(index), writes))
      return at_end_.at(number);
    while (index-- > 0) {
      if (writes(code_[index])) return written_by(index, number);
    }
    return at_start_.contains(number) ? Known(at_start_.at(number)) : std::nullopt;
  }

  Known written_by(std::size_t index, unsigned number) const {
    const Operation operation(code_[index].text);
    const std::string_view name = operation.mnemonic;
    if (register_number(operation.destination) != number) return std::nullopt;
    if ((name == "xorl" || name == "xorq") && operation.source == operation.destination) return 0;
    if (name == "addq" && operation.source.starts_with('$')) {
      const Known earlier = before(index, number);
      return earlier ? Known(*earlier + parse_number(operation.source.substr(1))) : std::nullopt;
    }
    if (name == "leaq") return address_of(index, operation.source);
    if (name != "movq" && name != "movl" && name != "movabsq") return std::nullopt;
    const Known value = value_of(index, operation.source);
    return value && name == "movl" ? *value & UINT32_MAX : value;
  }

  Known value_of(std::size_t index, std::string_view operand) const {
    if (operand.starts_with('$')) return parse_number(operand.substr(1));
    if (operand.starts_with('%')) {
      const std::optional<unsigned> number = register_number(operand);
      return number ? before(index, *number) : std::nullopt;
    }
    // A getter that was not optimized keeps its argument in a slot of its frame.
    for (std::size_t store = index; store-- > 0;) {
      const Operation earlier(code_[store].text);
      if (code_[store].flow == ControlFlow::call) break;
      if (earlier.destination != operand || earlier.mnemonic != "movq") continue;
      if (const Known stored = value_of(store, earlier.source)) return stored;
      break;
    }
    const Known address = address_of(index, operand);
    return address ? memory_.try_read<std::uint64_t>(Address(*address)) : std::nullopt;
  }

  Known address_of(std::size_t index, std::string_view operand) const {
    if (code_[index].data) return code_[index].data.value();
    const std::size_t open = operand.find("(%r");
    if (open == std::string_view::npos || operand.find_first_of(",:") != std::string_view::npos)
      return std::nullopt;
    const auto base = register_number(operand.substr(open + 1, operand.size() - open - 2));
    const Known value = base ? before(index, *base) : std::nullopt;
    return value ? Known(*value + parse_number(operand.substr(0, open))) : std::nullopt;
  }

  const AddressSpace& memory_;
  std::span<const Instruction> code_;
  std::map<unsigned, std::uint64_t> at_start_;
  std::map<unsigned, std::uint64_t> at_end_;
};

}  // namespace

std::optional<std::uint64_t> argument_of_call(const AddressSpace& memory,
                                              std::span<const Instruction> block,
                                              const Registers& caller, unsigned index) {
  constexpr std::array kArguments{"%rdi", "%rsi", "%rdx", "%rcx", "%r8", "%r9"};
  if (index >= kArguments.size()) return std::nullopt;
  ValueTracer tracer(memory, block);
  for (const char* name : {"%rbx", "%rbp", "%rsp", "%r12", "%r13", "%r14", "%r15"}) {
    const unsigned number = *register_number(name);
    tracer.know_at_end(number, caller.general.at(number));
  }
  return tracer.at_end(*register_number(kArguments.at(index)));
}

std::optional<std::uint64_t> result_of_getter(const AddressSpace& memory,
                                              std::span<const Instruction> body, Address self) {
  ValueTracer tracer(memory, body);
  tracer.know_at_start(*register_number("%rdi"), self.value());
  return tracer.at_end(*register_number("%rax"));
}

std::vector<unsigned> registers_in(const Instruction& instruction) {
  const std::string_view text = instruction.text;
  std::vector<unsigned> numbers;
  const auto add_from = [&](std::string_view part) {
    for (std::size_t at = part.find('%'); at != std::string_view::npos;
         at = part.find('%', at + 1)) {
      const auto number = register_number(part.substr(at, part.find_first_of(",) ", at) - at));
      if (number && std::ranges::count(numbers, *number) == 0) numbers.push_back(*number);
    }
  };
  if (const std::size_t open = text.find('('); open != std::string_view::npos)
    add_from(text.substr(open, text.find(')') - open));
  add_from(text);
  return numbers;
}

std::optional<unsigned> base_register_of(const Instruction& instruction) {
  const std::vector<unsigned> numbers = registers_in(instruction);
  const bool is_access = instruction.text.find('(') != std::string::npos &&
                         !Operation(instruction.text).is_any_of({"lea", "nop"});
  return is_access && !numbers.empty() ? std::optional(numbers.front()) : std::nullopt;
}

}  // namespace vmcore::x86_64
