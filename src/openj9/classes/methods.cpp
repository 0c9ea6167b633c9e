#include "openj9/classes/methods.hpp"

#include <algorithm>

#include "openj9/limits.hpp"
#include "openj9/pointers.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

constexpr unsigned kUnit = sizeof(std::uint32_t);

int sign_extended(std::uint32_t value, unsigned bits) {
  return static_cast<std::int32_t>(value << (32 - bits)) >> (32 - bits);
}

/// An entry adds to the index and the line of the one before. Its leading ones give its length.
LineStart read_line_step(const AddressSpace& memory, Address& at) {
  const auto next = [&](unsigned width) {
    at += width;
    return static_cast<std::uint32_t>(memory.integer(at - width, width, false));
  };
  const std::uint32_t first = next(1);
  if (first < 0x80) return {static_cast<int>(first >> 2), static_cast<int>(first & 3)};
  if (first < 0xc0) {
    const std::uint32_t bits = first << 8 | next(1);
    return {static_cast<int>(bits >> 9 & 0x1f), sign_extended(bits, 9)};
  }
  const std::uint32_t second = next(2);
  if (first < 0xe0) {
    const std::uint32_t bits = first << 16 | second;
    return {static_cast<int>(bits >> 14 & 0x7f), sign_extended(bits, 14)};
  }
  return {static_cast<int>(second), static_cast<int>(next(2))};
}

}  // namespace

const std::shared_ptr<const MethodRecord>& Methods::at(Address method) {
  const auto found = known_.find(method);
  if (found != known_.end()) return found->second;
  return known_.emplace(method, std::make_shared<MethodRecord>(read(vm_.at(method)))).first->second;
}

StructPtr Methods::rom_method_of(const StructPtr& method) const {
  return vm_.at(method.pointer(fields_.member("J9Method::bytecodes")) -
                fields_.size_of("J9ROMMethod"));
}

AddressRange Methods::bytecodes_of(const StructPtr& method) const {
  const StructPtr rom = rom_method_of(method);
  const Address start = rom.address() + fields_.size_of("J9ROMMethod");
  return {start, start + (rom.integer(fields_.member("J9ROMMethod::bytecodeSizeHigh")) << 16 |
                          rom.integer(fields_.member("J9ROMMethod::bytecodeSizeLow")))};
}

bool Methods::has_modifier(const StructPtr& rom, std::string_view flag) const {
  return (rom.integer(fields_.member("J9ROMMethod::modifiers")) & fields_.constant(flag)) != 0;
}

MethodRecord Methods::read(const StructPtr& method) const {
  const std::uint64_t pool = method.integer(fields_.member("J9Method::constantPool")) &
                             ~fields_.constant("J9Consts::J9_STARTPC_STATUS");
  MethodRecord record;
  record.owner =
      vm_.classes().at(vm_.at(Address(pool)).pointer(fields_.member("J9ConstantPool::ramClass")));
  if (record.owner == nullptr)
    throw CorruptData(method.address(), fmt::format("no method is at {}", method.address()));
  const StructPtr rom = rom_method_of(method);
  const StructPtr names = rom.embedded(fields_.member("J9ROMMethod::nameAndSignature"));
  const auto text = [&](std::string_view key) {
    return read_utf8(follow_relative(names, fields_.member(key)), fields_.member("J9UTF8::length"));
  };
  record.class_name = record.owner->name;
  record.name = text("J9ROMNameAndSignature::name");
  record.descriptor = text("J9ROMNameAndSignature::signature");
  record.address = method.address();
  record.bytecodes = bytecodes_of(method);
  record.is_native = has_modifier(rom, "J9JavaAccessFlags::J9AccNative");
  record.is_static = has_modifier(rom, "J9JavaAccessFlags::J9AccStatic");
  record.is_synchronized = has_modifier(rom, "J9JavaAccessFlags::J9AccSynchronized");
  record.redefined = !record.owner->loaded;
  record.local_slots = rom.integer(fields_.member("J9ROMMethod::argCount")) +
                       rom.integer(fields_.member("J9ROMMethod::tempCount"));
  record.has_hidden_slot = record.is_synchronized ||
                           (has_modifier(rom, "J9JavaAccessFlags::J9AccMethodObjectConstructor") &&
                            !has_modifier(rom, "J9JavaAccessFlags::J9AccEmptyMethod"));
  vm_.findings().attempt(fmt::format("the lines of {}.{}", record.class_name, record.name), [&] {
    record.file = source_file_of(*record.owner);
    const Address debug = read_up_to_debug_info(rom, record);
    if (!has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasDebugInfo")) return;
    // An even first word points to it, as in a shared class cache.
    const bool is_inline = vm_.memory().read<std::uint32_t>(debug) % 2 != 0;
    record.lines =
        read_lines(is_inline ? vm_.at(debug) : follow_relative(vm_.at(debug), {0, kUnit}));
  });
  return record;
}

/// It is the first of the optional parts.
std::string Methods::source_file_of(const JavaClass& owner) const {
  const StructPtr rom = vm_.at(owner.address).follow(fields_.member("J9Class::romClass"));
  if ((rom.integer(fields_.member("J9ROMClass::optionalFlags")) &
       fields_.constant("J9NonbuilderConstants::J9_ROMCLASS_OPTINFO_SOURCE_FILE_NAME")) == 0)
    return {};
  const StructPtr name =
      follow_relative(follow_relative(rom, fields_.member("J9ROMClass::optionalInfo")), {0, kUnit});
  return name ? read_utf8(name, fields_.member("J9UTF8::length")) : "";
}

/// Reads the handlers on the way past whichever parts follow the method's bytecodes.
Address Methods::read_up_to_debug_info(const StructPtr& rom, MethodRecord& record) const {
  const AddressSpace& memory = vm_.memory();
  Address at(align_up(record.bytecodes.end.value(), kUnit));
  std::int64_t extended = 0;
  if (has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasExtendedModifiers")) {
    extended = memory.read<std::uint32_t>(at);
    at += kUnit;
  }
  if (has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasGenericSignature")) at += kUnit;
  if (has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasExceptionInfo")) {
    const StructPtr table = vm_.at(at);
    at += fields_.size_of("J9ExceptionInfo");
    for (std::int64_t left = table.integer(fields_.member("J9ExceptionInfo::catchCount")); left > 0;
         --left) {
      const auto index = [&](std::string_view key) {
        return static_cast<std::uint32_t>(vm_.at(at).integer(fields_.member(key)));
      };
      record.handlers.push_back({index("J9ExceptionHandler::startPC"),
                                 index("J9ExceptionHandler::endPC"),
                                 index("J9ExceptionHandler::handlerPC")});
      at += fields_.size_of("J9ExceptionHandler");
    }
    at += table.integer(fields_.member("J9ExceptionInfo::throwCount")) * kUnit;
  }
  for (const bool has_annotations :
       {has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasMethodAnnotations"),
        has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasParameterAnnotations"),
        has_modifier(rom, "J9JavaAccessFlags::J9AccMethodHasDefaultAnnotation"),
        (extended &
         fields_.constant("J9CfrClassFile::CFR_METHOD_EXT_HAS_METHOD_TYPE_ANNOTATIONS")) != 0,
        (extended & fields_.constant("J9CfrClassFile::CFR_METHOD_EXT_HAS_CODE_TYPE_ANNOTATIONS")) !=
            0}) {
    if (has_annotations) at += kUnit + align_up(memory.read<std::uint32_t>(at), kUnit);
  }
  return at;
}

std::vector<LineStart> Methods::read_lines(const StructPtr& debug_info) const {
  constexpr std::uint64_t kSmallCount = 0x7fff;
  constexpr int kLineBits = 0xffff;
  if (!debug_info) return {};
  const std::uint64_t word =
      debug_info.integer(fields_.member("J9MethodDebugInfo::lineNumberCount"));
  const bool is_large = word % 2 != 0;
  const std::uint64_t count =
      checked_count(static_cast<std::int64_t>(is_large ? word / 2 : word / 2 & kSmallCount),
                    J9Limits::kClassFileEntries, debug_info.address(), "the number of lines");
  Address at = debug_info.address() + fields_.size_of("J9MethodDebugInfo") + (is_large ? kUnit : 0);
  std::vector<LineStart> lines;
  LineStart reached;
  for (std::uint64_t i = 0; i < count && reached.bci < INT32_MAX / 2; ++i) {
    const LineStart step = read_line_step(vm_.memory(), at);
    reached = {reached.bci + step.bci, (reached.line + step.line) & kLineBits};
    // Of several for one index, the VM takes the last.
    if (!lines.empty() && step.bci == 0) lines.pop_back();
    lines.push_back(reached);
  }
  return lines;
}

void Methods::list_methods_of(const JavaClass& owner) {
  const StructPtr ram = vm_.at(owner.address);
  const std::uint64_t count =
      checked_count(ram.follow(fields_.member("J9Class::romClass"))
                        .integer(fields_.member("J9ROMClass::romMethodCount")),
                    J9Limits::kClassFileEntries, owner.address, "the number of methods");
  const Address first = ram.pointer(fields_.member("J9Class::ramMethods"));
  const Member bytecodes = fields_.member("J9Method::bytecodes");
  const std::uint64_t stride = fields_.size_of("J9Method");
  for (std::uint64_t i = 0; i < count; ++i)
    by_bytecodes_.emplace_back(vm_.at(first + i * stride).pointer(bytecodes), first + i * stride);
}

std::shared_ptr<const MethodRecord> Methods::containing(Address pc) {
  if (by_bytecodes_.empty()) {
    by_bytecodes_.emplace_back();
    for (const JavaClass& each : vm_.classes()) {
      if (!each.is_array)
        vm_.findings().attempt("the methods of a class", [&] { list_methods_of(each); });
    }
    std::ranges::sort(by_bytecodes_);
  }
  const Address method = std::prev(std::ranges::upper_bound(by_bytecodes_, pc, {},
                                                            &std::pair<Address, Address>::first))
                             ->second;
  return method && pc <= bytecodes_of(vm_.at(method)).end ? at(method) : nullptr;
}

Frame java_frame(const std::shared_ptr<const MethodRecord>& method, std::uint64_t bci) {
  Frame frame;
  frame.java_method = method;
  if (method->is_native) {
    frame.kind = FrameKind::native_method;
  } else {
    frame.pc = method->bytecodes.begin + bci;
    frame.bci = static_cast<int>(bci);
    frame.line = line_at(method->lines, *frame.bci);
  }
  return frame;
}

}  // namespace vmcore::openj9
