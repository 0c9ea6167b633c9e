#include "vmcore/model/bytecodes.hpp"

#include <array>

#include "vmcore/base/cursor.hpp"

namespace vmcore {
namespace {

constexpr std::string_view kMnemonics =
    "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 "
    "lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload "
    "lload fload dload aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 "
    "fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 "
    "aload_3 iaload laload faload daload aaload baload caload saload istore lstore fstore dstore "
    "astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 "
    "fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 "
    "astore_3 iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 "
    "dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul "
    "idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr "
    "iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s "
    "lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt "
    "if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch "
    "ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield "
    "invokevirtual invokespecial invokestatic invokeinterface invokedynamic new newarray "
    "anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide "
    "multianewarray ifnull ifnonnull goto_w jsr_w ";

// Each opcode's operands, 64 to a line: none (.), a byte or short (b, s), an index into the pool
// (c, p, and with more P, m), a variable (v, and with a step i), a jump (j, J), a switch (T, L), an
// array's type (a), or a wide instruction (w).
constexpr std::string_view kOperandForms =
    "................bscppvvvvv............................vvvvv....."
    "................................................................"
    "....i....................jjjjjjjjjjjjjjjjvTL......pppppppPPpap.."
    "pp..wmjjJJ";

std::string_view mnemonic_of(std::size_t opcode) {
  static const auto kByOpcode = [] {
    std::array<std::string_view, kOperandForms.size()> names;
    std::string_view rest = kMnemonics;
    for (std::string_view& name : names) {
      name = rest.substr(0, rest.find(' '));
      rest.remove_prefix(name.size() + 1);
    }
    return names;
  }();
  return kByOpcode.at(opcode);
}

/// Reads one instruction. Its operands become text only if there is a pool.
class BytecodeDecoder {
 public:
  BytecodeDecoder(Bytes code, std::size_t bci, const ConstantPool* pool)
      : at_(Cursor(code).from(bci)), pool_(pool), listed_{bci} {
    const std::size_t opcode = read_opcode();
    if (kOperandForms[opcode] != 'w') {
      read_operands(kOperandForms[opcode], 1);
      if (pool_ != nullptr) listed_.mnemonic = mnemonic_of(opcode);
      return;
    }
    const std::size_t widened = read_opcode();
    read_operands(kOperandForms[widened] == 'i' ? 'i' : 'v', 2);
    listed_.mnemonic = fmt::format("{}_w", mnemonic_of(widened));
  }

  std::size_t end() const { return at_.position(); }
  ListedBytecode take() && { return std::move(listed_); }

 private:
  std::uint64_t unsigned_of(unsigned bytes) {
    std::uint64_t number = 0;
    for (const std::uint8_t byte : at_.take(bytes)) number = number << 8 | byte;
    return number;
  }

  std::int64_t signed_of(unsigned bytes) {
    const unsigned spare = 64 - 8 * bytes;
    return static_cast<std::int64_t>(unsigned_of(bytes) << spare) >> spare;
  }

  std::int64_t target_of(unsigned bytes) {
    return static_cast<std::int64_t>(listed_.bci) + signed_of(bytes);
  }

  std::size_t read_opcode() {
    const std::size_t opcode = unsigned_of(1);
    if (opcode < kOperandForms.size()) return opcode;
    throw CorruptData(
        {}, fmt::format("a method has the unknown bytecode {} at index {}", opcode, listed_.bci));
  }

  template <class Operand>
  void add(const Operand& operand, std::string_view separator = ", ") {
    if (pool_ == nullptr) return;
    listed_.operands += fmt::format("{}{}", listed_.operands.empty() ? "" : separator, operand);
  }

  void read_pool_operand(char form) {
    const std::uint64_t index = unsigned_of(form == 'c' ? 1 : 2);
    if (pool_ != nullptr) add(fmt::format("#{}", index));
    if (form == 'm') add(unsigned_of(1));
    if (form == 'P') at_.skip(2);
    if (pool_ == nullptr) return;
    add(name_of(pool_->at(index).tag), "  // ");
    add(pool_->describe(index), " ");
  }

  void read_switch(bool is_table) {
    at_.skip(3 - listed_.bci % 4);
    const std::int64_t otherwise = target_of(4);
    const std::int64_t first = signed_of(4);
    const std::int64_t cases = is_table ? signed_of(4) - first + 1 : first;
    for (std::int64_t i = 0; i < cases; ++i) {
      add(is_table ? first + i : signed_of(4));
      add(target_of(4), ": ");
    }
    add("default");
    add(otherwise, ": ");
  }

  void read_operands(char form, unsigned width) {
    // By the operand of newarray, from 4.
    constexpr std::array kElements{"boolean", "char",  "float", "double",
                                   "byte",    "short", "int",   "long"};
    switch (form) {
      case '.':
        return;
      case 'b':
      case 's':
        return add(signed_of(form == 'b' ? 1 : 2));
      case 'v':
      case 'i':
        add(unsigned_of(width));
        if (form == 'i') add(signed_of(width));
        return;
      case 'j':
      case 'J':
        return add(target_of(form == 'j' ? 2 : 4));
      case 'T':
      case 'L':
        return read_switch(form == 'T');
      case 'a':
        return add(kElements.at((unsigned_of(1) - 4) % kElements.size()));
      default:
        read_pool_operand(form);
    }
  }

  Cursor at_;
  const ConstantPool* pool_;
  ListedBytecode listed_;
};

}  // namespace

std::size_t instruction_bytes(Bytes code, std::size_t bci) {
  return BytecodeDecoder(code, bci, nullptr).end() - bci;
}

std::vector<ListedBytecode> list_bytecodes(Bytes code, const ConstantPool& pool) {
  std::vector<ListedBytecode> listed;
  for (std::size_t bci = 0; bci < code.size();) {
    BytecodeDecoder decoder(code, bci, &pool);
    bci = decoder.end();
    listed.push_back(std::move(decoder).take());
  }
  return listed;
}

}  // namespace vmcore
