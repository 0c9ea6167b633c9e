#include "cpu/aarch64/register_values.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <set>

#include "vmcore/cpu/aarch64.hpp"

namespace vmcore::aarch64 {
namespace {

using Known = std::optional<std::uint64_t>;

constexpr unsigned kFirstPreserved = 19;

/// The DWARF number of "x5", "w5" or "sp".
std::optional<unsigned> register_number(std::string_view name) {
  if (name == "sp") return kSp;
  if (!name.starts_with('x') && !name.starts_with('w')) return std::nullopt;
  unsigned number = 0;
  const auto [end, error] = std::from_chars(name.begin() + 1, name.end(), number);
  return error == std::errc() && end == name.end() && number < kSp ? std::optional(number)
                                                                   : std::nullopt;
}

/// Of "#0x10", "#-8" or "0xffff0000".
Known parse_number(std::string_view text) {
  const auto skip = [&](std::string_view lead) {
    const bool is_there = text.starts_with(lead);
    text.remove_prefix(is_there ? lead.size() : 0);
    return is_there;
  };
  skip("#");
  const bool is_negative = skip("-");
  const int base = skip("0x") ? 16 : 10;
  std::uint64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number, base).ec != std::errc())
    return std::nullopt;
  return is_negative ? -number : number;
}

/// "ldr x0, [x1, #0x8]" in words: its mnemonic, its operands, and those in the brackets.
struct Operation {
  explicit Operation(std::string_view text)
      : mnemonic(text.substr(0, text.find(' '))),
        moves_base_first(text.ends_with('!')),
        moves_base(moves_base_first || text.find("],") != std::string_view::npos) {
    text.remove_prefix(mnemonic.size());
    const std::size_t open = std::min(text.find(" ["), text.size());
    operands = split(text.substr(0, open));
    address = split(text.substr(open, text.find(']', open) - open));
  }

  static std::vector<std::string_view> split(std::string_view text) {
    constexpr std::string_view kBetween = " ,[";
    std::vector<std::string_view> words;
    for (std::size_t at = text.find_first_not_of(kBetween); at != std::string_view::npos;
         at = text.find_first_not_of(kBetween, at + words.back().size()))
      words.push_back(text.substr(at, text.find_first_of(kBetween, at) - at));
    return words;
  }

  bool is_any_of(std::initializer_list<std::string_view> stems) const {
    return std::ranges::any_of(stems,
                               [&](std::string_view each) { return mnemonic.starts_with(each); });
  }

  bool is_call() const { return is_any_of({"bl"}); }

  /// The registers that it may change.
  std::vector<unsigned> written() const {
    if (is_call()) {
      std::vector<unsigned> numbers(kFirstPreserved, 0);
      std::iota(numbers.begin(), numbers.end(), 0);
      numbers.push_back(kLr);
      return numbers;
    }
    // Some instructions with an address have several results, such as ldp and the atomic ones.
    std::size_t results = address.empty() ? 1 : operands.size();
    if (is_any_of({"cmp", "cmn", "tst", "ccm", "str", "stur", "stp", "stlr"})) results = 0;
    std::vector<unsigned> numbers;
    const auto add = [&](std::string_view name) {
      if (const std::optional<unsigned> number = register_number(name)) numbers.push_back(*number);
    };
    std::for_each_n(operands.begin(), std::min(results, operands.size()), add);
    if (moves_base && !address.empty()) add(address.front());
    return numbers;
  }

  std::string_view mnemonic;
  bool moves_base_first;
  bool moves_base;
  std::vector<std::string_view> operands;
  std::vector<std::string_view> address;
};

/// Runs the moves, sums, loads and stores of a stretch of code on the values that are known.
class ValueTracer {
 public:
  ValueTracer(const AddressSpace& memory, std::span<const Instruction> code) : memory_(memory) {
    constexpr std::size_t kMostInstructions = 32;
    for (const Instruction& each : code.last(std::min(code.size(), kMostInstructions))) {
      for (const unsigned number : code_.emplace_back(each.text).written())
        settled_from_.at(number) = code_.size();
    }
  }

  void know_at_start(unsigned number, std::uint64_t value) { values_.at(number) = value; }
  void know_at_end(unsigned number, std::uint64_t value) { at_end_[number] = value; }

  Known run(unsigned result) && {
    for (std::size_t index = 0; index < code_.size(); ++index) {
      for (const auto& [number, value] : at_end_) {
        if (settled_from_.at(number) <= index && !values_.at(number)) values_.at(number) = value;
      }
      step(code_[index]);
    }
    return has_overwritten_a_load_ ? std::nullopt : values_.at(result);
  }

 private:
  Known value_of(std::string_view operand) const {
    if (operand == "xzr" || operand == "wzr") return 0;
    const std::optional<unsigned> number = register_number(operand);
    const Known value = number ? values_.at(*number) : parse_number(operand);
    return value && operand.starts_with('w') ? *value & UINT32_MAX : value;
  }

  Known address_of(const Operation& operation) const {
    const auto& parts = operation.address;
    if (parts.empty() || parts.size() > 2) return std::nullopt;
    const Known base = value_of(parts[0]);
    const Known offset = parts.size() == 2 ? value_of(parts[1]) : 0;
    return base && offset ? Known(*base + *offset) : std::nullopt;
  }

  Known load(Known address) {
    if (!address) return std::nullopt;
    if (const auto stored = stores_.find(*address); stored != stores_.end()) return stored->second;
    loaded_from_core_.insert(*address);
    return memory_.try_read<std::uint64_t>(Address(*address));
  }

  /// What it leaves in its first operand.
  Known result_of(const Operation& operation) {
    const std::string_view name = operation.mnemonic;
    const auto& operands = operation.operands;
    if (name == "ldr" || name == "ldur" || name == "ldp") return load(address_of(operation));
    if (operands.size() < 2) return std::nullopt;
    const Known first = value_of(operands[1]);
    if (name == "mov" || name == "adrp") return first;
    const bool is_shifted = operands.size() > 3 && operands[operands.size() - 2] == "lsl";
    const std::uint64_t shift = is_shifted ? value_of(operands.back()).value_or(0) & 63 : 0;
    if (const Known old = value_of(operands[0]); name == "movk" && old && first)
      return (*old & ~(0xffffULL << shift)) | *first << shift;
    const Known second = operands.size() == (is_shifted ? 5 : 3) ? value_of(operands[2]) : Known();
    if (!first || !second) return std::nullopt;
    if (name == "add") return *first + (*second << shift);
    return name == "sub" ? Known(*first - (*second << shift)) : std::nullopt;
  }

  void step(const Operation& operation) {
    const auto& operands = operation.operands;
    const Known address = address_of(operation);
    const bool is_wide = !operands.empty() && operands[0].starts_with('x');
    if (address && operation.is_any_of({"st"})) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        stores_[*address + i * kWord] = is_wide ? value_of(operands[i]) : std::nullopt;
        has_overwritten_a_load_ |= loaded_from_core_.contains(*address + i * kWord);
      }
    }
    const Known result = result_of(operation);
    const Known next =
        address && is_wide && operation.mnemonic == "ldp" ? load(*address + kWord) : std::nullopt;
    for (const unsigned number : operation.written()) values_.at(number) = std::nullopt;
    if (result)
      set(operands, 0,
          operands.empty() || !operands[0].starts_with('w') ? *result : *result & UINT32_MAX);
    if (address && operation.moves_base_first) set(operation.address, 0, *address);
    if (operation.is_call()) stores_.clear();
    if (next) set(operands, 1, *next);
  }

  void set(std::span<const std::string_view> operands, std::size_t index, std::uint64_t value) {
    if (const auto number =
            index < operands.size() ? register_number(operands[index]) : std::nullopt)
      values_.at(*number) = value;
  }

  const AddressSpace& memory_;
  std::vector<Operation> code_;
  std::array<std::size_t, kPc> settled_from_{};  // the index after a register's last change
  std::array<Known, kPc> values_;
  std::map<unsigned, std::uint64_t> at_end_;
  std::map<std::uint64_t, Known> stores_;
  // The core has memory as the code left it, not as a load found it.
  std::set<std::uint64_t> loaded_from_core_;
  bool has_overwritten_a_load_ = false;
};

}  // namespace

std::optional<std::uint64_t> argument_of_call(const AddressSpace& memory,
                                              std::span<const Instruction> block,
                                              const Registers& caller, unsigned index) {
  constexpr unsigned kArguments = 8;
  if (index >= kArguments) return std::nullopt;
  ValueTracer tracer(memory, block);
  for (unsigned number = kFirstPreserved; number <= kSp; ++number) {
    if (number != kLr) tracer.know_at_end(number, caller.general.at(number));
  }
  return std::move(tracer).run(index);
}

std::optional<std::uint64_t> result_of_getter(const AddressSpace& memory,
                                              std::span<const Instruction> body, Address self) {
  // One that was not optimized keeps its argument in its frame, wherever that is.
  constexpr std::uint64_t kNoMemory = std::uint64_t{1} << 63;
  ValueTracer tracer(memory, body);
  tracer.know_at_start(0, self.value());
  tracer.know_at_start(kSp, kNoMemory);
  return std::move(tracer).run(0);
}

std::vector<unsigned> registers_in(const Instruction& instruction) {
  const Operation operation(instruction.text);
  std::vector<unsigned> numbers;
  for (const auto& words : {operation.address, operation.operands}) {
    for (const std::string_view word : words) {
      const std::optional<unsigned> number = register_number(word);
      if (number && std::ranges::count(numbers, *number) == 0) numbers.push_back(*number);
    }
  }
  return numbers;
}

std::optional<unsigned> base_register_of(const Instruction& instruction) {
  const Operation operation(instruction.text);
  return operation.address.empty() || operation.is_any_of({"prf"})
             ? std::nullopt
             : register_number(operation.address.front());
}

}  // namespace vmcore::aarch64
