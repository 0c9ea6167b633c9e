#include "hotspot/code/reference_locals.hpp"

#include <set>

#include "hotspot/code/bytecodes.hpp"

namespace vmcore::hotspot {
namespace {

enum Opcode : std::uint8_t {
  kIstore = 54,
  kAstore = 58,
  kIstore0 = 59,
  kAstore3 = 78,
  kIinc = 132,
  kIfeq = 153,
  kGoto = 167,
  kJsr = 168,
  kRet = 169,
  kTableSwitch = 170,
  kLookupSwitch = 171,
  kIreturn = 172,
  kReturn = 177,
  kAthrow = 191,
  kWidePrefix = 196,
  kIfNull = 198,
  kGotoWide = 200,
  kJsrWide = 201,
  kBreakpoint = 202,
  // The interpreter's own, which it writes over the class file's.
  kLinearSwitch = 228,
  kBinarySwitch = 229,
  kReturnAndRegister = 232,
};

bool can_be_followed(unsigned opcode) {
  return opcode < kBytecodeLengths.size() && opcode != kJsr && opcode != kRet &&
         opcode != kJsrWide && opcode != kBreakpoint;
}

class LocalFlow {
 public:
  LocalFlow(Cursor code, std::span<const ExceptionHandler> handlers)
      : code_(code), handlers_(handlers), before_(code.remaining()) {}

  std::optional<LocalSet> solve(const LocalSet& parameters, std::uint32_t wanted) {
    // The largest real methods need a small part of this.
    constexpr std::uint64_t kMostSteps = 1U << 22;
    flow_to(0, parameters);
    while (!pending_.empty()) {
      if (steps_ > kMostSteps || !step(pending_.extract(pending_.begin()).value()))
        return std::nullopt;
    }
    return wanted < before_.size() ? before_[wanted] : std::nullopt;
  }

 private:
  static std::int64_t read_signed(Cursor& at, unsigned bytes) {
    std::int64_t value = at.read<std::uint8_t>();
    if (value > INT8_MAX) value -= 256;
    for (const std::uint8_t next : at.take(bytes - 1)) value = value * 256 + next;
    return value;
  }

  void flow_to(std::int64_t bci, const LocalSet& references) {
    ++steps_;
    if (static_cast<std::uint64_t>(bci) >= before_.size()) {
      throw CorruptData(code_.address(),
                        fmt::format("the bytecodes at {} run past their end", code_.address()));
    }
    std::optional<LocalSet>& known = before_[bci];
    const LocalSet merged = known ? *known & references : references;
    if (known != merged) pending_.insert(bci);
    known = merged;
  }

  /// `type` counts int, long, float, double and reference from zero.
  static void store(LocalSet& references, unsigned type, std::size_t slot) {
    if (slot < references.size()) references[slot] = type == kAstore - kIstore;
    if (type % 2 == 1 && slot + 1 < references.size()) references[slot + 1] = false;
  }

  void flow_to_cases(std::int64_t bci, bool is_table, const LocalSet& references) {
    Cursor at = code_.from(align_up(bci + 1, 4));
    flow_to(bci + read_signed(at, 4), references);
    std::int64_t count = read_signed(at, 4);
    if (is_table) count = read_signed(at, 4) - count + 1;
    for (; count > 0; --count) {
      if (!is_table) at.skip(4);
      flow_to(bci + read_signed(at, 4), references);
    }
  }

  bool step(std::int64_t bci) {
    LocalSet references = *before_[bci];
    steps_ += handlers_.size();
    for (const ExceptionHandler& handler : handlers_) {
      if (handler.start_bci <= bci && bci < handler.end_bci)
        flow_to(handler.handler_bci, references);
    }
    Cursor at = code_.from(bci);
    const unsigned opcode = at.read<std::uint8_t>();
    if (!can_be_followed(opcode)) return false;
    int length = kBytecodeLengths[opcode] - '0';

    if (opcode >= kIstore && opcode <= kAstore) {
      store(references, opcode - kIstore, at.read<std::uint8_t>());
    } else if (opcode >= kIstore0 && opcode <= kAstore3) {
      store(references, (opcode - kIstore0) / 4, (opcode - kIstore0) % 4);
    } else if (opcode == kWidePrefix) {
      const unsigned widened = at.read<std::uint8_t>();
      if (widened >= kIstore && widened <= kAstore)
        store(references, widened - kIstore, static_cast<std::uint16_t>(read_signed(at, 2)));
      length = widened == kIinc ? 6 : 4;
    } else if ((opcode >= kIfeq && opcode <= kGoto) || (opcode >= kIfNull && opcode <= kGotoWide)) {
      flow_to(bci + read_signed(at, length - 1), references);
      if (opcode == kGoto || opcode == kGotoWide) return true;
    } else if (opcode == kTableSwitch || opcode == kLookupSwitch || opcode == kLinearSwitch ||
               opcode == kBinarySwitch) {
      flow_to_cases(bci, opcode == kTableSwitch, references);
      return true;
    } else if ((opcode >= kIreturn && opcode <= kReturn) || opcode == kAthrow ||
               opcode == kReturnAndRegister) {
      return true;
    }
    flow_to(bci + length, references);
    return true;
  }

  Cursor code_;
  std::span<const ExceptionHandler> handlers_;
  std::vector<std::optional<LocalSet>> before_;  // by bci; nothing until a path reaches it
  std::set<std::int64_t> pending_;
  std::uint64_t steps_ = 0;
};

}  // namespace

std::optional<LocalSet> find_reference_locals(Cursor bytecodes,
                                              std::span<const ExceptionHandler> handlers,
                                              const LocalSet& parameters, std::uint32_t bci) {
  return LocalFlow(bytecodes, handlers).solve(parameters, bci);
}

}  // namespace vmcore::hotspot
