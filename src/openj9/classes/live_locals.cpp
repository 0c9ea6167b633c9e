#include "openj9/classes/live_locals.hpp"

#include "vmcore/base/cursor.hpp"
#include "vmcore/base/finding.hpp"

namespace vmcore::openj9 {
namespace {

/// OpenJ9 keeps the JVM's numbers up to goto_w, with operands in the CPU's byte order, and has its
/// own for `wide` and some others. Each character is an instruction's length, by its opcode.
constexpr std::string_view kLengths =
    "1111111111111111232332222211111111111111111111111111112222211111"
    "1111111111111111111111111111111111111111111111111111111111111111"
    "1111311111111111111111111333333333333333001111111133333333332311"
    "3311043350000000000006013444444444401105333311110000111113110011";

enum Opcode : std::uint8_t {
  iload = 21,
  iload_0 = 26,
  istore = 54,
  istore_0 = 59,
  iinc = 132,
  ifeq = 153,
  go_to = 167,
  tableswitch = 170,
  lookupswitch = 171,
  first_return = 172,
  last_return = 177,
  athrow = 191,
  ifnull = 198,
  ifnonnull = 199,
  goto_w = 200,
  iinc_w = 213,
  aload_0_getfield = 215,
  iload_w = 217,
  istore_w = 222,
  return_from_constructor = 228,
  generic_return = 229,
  return_char = 236,
  return_boolean = 239,
};

/// In the order of the opcodes for each.
constexpr std::array kKinds{JavaKind::int32, JavaKind::int64, JavaKind::float32, JavaKind::float64,
                            JavaKind::reference};

struct Access {
  std::uint32_t slot;
  JavaKind kind;
  bool is_read;
};

std::optional<Access> access_of(std::uint8_t opcode, Cursor operands) {
  const auto from = [&](unsigned first, unsigned each) {
    return opcode - first < each * kKinds.size();
  };
  for (const auto& [plain, numbered, wide, is_read] :
       {std::tuple{iload, iload_0, iload_w, true}, std::tuple{istore, istore_0, istore_w, false}}) {
    if (from(plain, 1))
      return Access{operands.read<std::uint8_t>(), kKinds.at(opcode - plain), is_read};
    if (from(wide, 1))
      return Access{operands.read<std::uint16_t>(), kKinds.at(opcode - wide), is_read};
    if (from(numbered, 4))
      return Access{(opcode - numbered) % 4U, kKinds.at((opcode - numbered) / 4), is_read};
  }
  if (opcode == iinc) return Access{operands.read<std::uint8_t>(), JavaKind::int32, true};
  if (opcode == iinc_w) return Access{operands.read<std::uint16_t>(), JavaKind::int32, true};
  return opcode == aload_0_getfield ? std::optional(Access{0, JavaKind::reference, true})
                                    : std::nullopt;
}

/// Follows every path from one instruction, for 64 slots at a time.
class PathWalk {
 public:
  PathWalk(const MethodRecord& method, Bytes code, std::uint64_t& all_steps)
      : method_(method), code_(code), live_(method.local_slots), all_steps_(all_steps) {}

  LiveLocals from(std::uint64_t bci) && {
    for (first_slot_ = 0; first_slot_ < live_.size(); first_slot_ += 64) {
      spend(code_.size() / 64);
      sought_at_.assign(code_.size(), 0);
      for (go(bci, UINT64_MAX); !pending_.empty();) {
        const auto [at, sought] = pending_.back();
        pending_.pop_back();
        step(at, sought);
      }
    }
    return std::move(live_);
  }

 private:
  void go(std::uint64_t bci, std::uint64_t sought) {
    if (bci >= code_.size()) throw CorruptData(method_.address, "a jump leaves the method");
    if ((sought & ~sought_at_[bci]) != 0) pending_.emplace_back(bci, sought & ~sought_at_[bci]);
    sought_at_[bci] |= sought;
  }

  void spend(std::uint64_t steps) {
    constexpr std::uint64_t kMostSteps = 1U << 24;
    constexpr std::uint64_t kMostForAllMethods = 1U << 28;
    steps_ += steps;
    all_steps_ += steps;
    if (steps_ > kMostSteps || all_steps_ > kMostForAllMethods)
      throw CorruptData(method_.address, "it has too many paths");
  }

  void step(std::uint64_t bci, std::uint64_t sought) {
    spend(1 + method_.handlers.size());
    for (const MethodRecord::Handler& handler : method_.handlers) {
      if (handler.start <= bci && bci < handler.end) go(handler.target, sought);
    }
    const std::uint8_t opcode = code_[bci];
    Cursor operands(code_.subspan(bci + 1));
    if (const std::optional<Access> access = access_of(opcode, operands)) {
      const bool is_wide = access->kind == JavaKind::int64 || access->kind == JavaKind::float64;
      for (std::uint64_t slot = access->slot; slot <= access->slot + (is_wide ? 1 : 0); ++slot) {
        const std::uint64_t bit = slot - first_slot_ < 64 ? 1ULL << (slot - first_slot_) : 0;
        if ((sought & bit) != 0 && access->is_read && slot == access->slot && slot < live_.size())
          live_[slot] = access->kind;
        sought &= ~bit;
      }
    }
    go_on(bci, opcode, operands, sought);
  }

  void go_on(std::uint64_t bci, std::uint8_t opcode, Cursor operands, std::uint64_t sought) {
    if (kLengths[opcode] == '0') throw CorruptData(method_.address, "it has an unknown bytecode");
    if ((opcode >= first_return && opcode <= last_return) || opcode == athrow ||
        opcode == return_from_constructor || opcode == generic_return ||
        (opcode >= return_char && opcode <= return_boolean))
      return;
    if (opcode == goto_w) return go(bci + operands.read<std::int32_t>(), sought);
    if (opcode == tableswitch || opcode == lookupswitch) return go_to_cases(bci, operands, sought);
    if ((opcode >= ifeq && opcode <= go_to) || opcode == ifnull || opcode == ifnonnull)
      go(bci + operands.read<std::int16_t>(), sought);
    if (opcode != go_to) go(bci + kLengths[opcode] - '0', sought);
  }

  void go_to_cases(std::uint64_t bci, Cursor operands, std::uint64_t sought) {
    const bool is_table = code_[bci] == tableswitch;
    operands.skip(3 - bci % 4);
    go(bci + operands.read<std::int32_t>(), sought);
    std::int64_t cases = operands.read<std::int32_t>();
    if (is_table) cases = operands.read<std::int32_t>() - cases + 1;
    for (; cases > 0; --cases) {
      spend(1);
      if (!is_table) operands.skip(4);
      go(bci + operands.read<std::int32_t>(), sought);
    }
  }

  const MethodRecord& method_;
  Bytes code_;
  LiveLocals live_;
  std::uint64_t& all_steps_;
  std::uint64_t first_slot_ = 0;
  std::uint64_t steps_ = 0;
  std::vector<std::uint64_t> sought_at_;  // by bci: the slots that a path has come there with
  std::vector<std::pair<std::uint64_t, std::uint64_t>> pending_;
};

}  // namespace

const LiveLocals* LocalLiveness::at(const MethodRecord& method, std::uint64_t bci) {
  constexpr std::uint64_t kMostBytes = 1U << 20;
  const auto [known, is_new] = known_.try_emplace({method.address, bci});
  std::optional<LiveLocals>& live = known->second;
  if (is_new && !method.is_native && method.bytecodes.size() <= kMostBytes) {
    Findings leaves_every_slot_a_guess;
    leaves_every_slot_a_guess.attempt("the bytecodes", [&] {
      std::vector<std::uint8_t> scratch;
      LiveLocals found =
          PathWalk(method, memory_.bytes(method.bytecodes.begin, method.bytecodes.size(), scratch),
                   steps_)
              .from(bci);
      // The VM keeps a constructor's receiver, which it may have to register for finalization.
      if (method.name == "<init>" && !found.empty()) found.front() = JavaKind::reference;
      live = std::move(found);
    });
  }
  return live ? &*live : nullptr;
}

}  // namespace vmcore::openj9
