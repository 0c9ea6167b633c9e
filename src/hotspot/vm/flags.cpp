#include "hotspot/vm/flags.hpp"

#include <algorithm>
#include <array>

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

// In the order of JVMFlag::FlagType and of JVMFlagOrigin.
constexpr std::array kFlagTypes{"bool",     "int",    "uint",   "intx",  "uintx",
                                "uint64_t", "size_t", "double", "ccstr", "ccstrlist"};
constexpr std::array kFlagOrigins{"",           "command line", "environment",
                                  "flags file", "management",   "ergonomic",
                                  "attach",     "internal",     "jimage"};

Datum read_flag_value(const AddressSpace& memory, Address address, std::string_view type) {
  if (type == "bool") return memory.read<std::uint8_t>(address) != 0;
  if (type == "int" || type == "uint") return memory.integer(address, 4, type == "int");
  if (type == "intx") return memory.read<std::int64_t>(address);
  if (type == "uintx" || type == "uint64_t" || type == "size_t") {
    return memory.read<std::uint64_t>(address);
  }
  if (type == "double") return memory.read<double>(address);
  if (type.starts_with("ccstr")) return memory.c_string(memory.pointer(address));
  throw CorruptData(address, fmt::format("the flag at {} has no known type", address));
}

}  // namespace

Flags::Flags(const Capability& fields, Findings& findings) : fields_(fields) {
  const StructPtr first = fields.static_pointer("JVMFlag::flags");
  const std::uint64_t count =
      checked_count(fields.static_integer("JVMFlag::numFlags"), Limits::kTableEntries,
                    first.address(), "the flag count");
  const std::uint64_t stride = fields.size_of("JVMFlag");
  const Member name = fields.member("JVMFlag::_name");
  const Member value = fields.member("JVMFlag::_addr");
  const Member type = fields.member("JVMFlag::_type");
  const Member attributes = fields.member("JVMFlag::_flags");
  const bool type_is_text = fields.type_of("JVMFlag::_type").ends_with('*');
  const AddressSpace& memory = first.memory();

  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr flag = first.embedded({i * stride});
    if (!flag.pointer(name) || !flag.pointer(value)) continue;
    findings.attempt("a VM flag", [&] {
      const auto code = static_cast<std::size_t>(flag.integer(type));
      const std::string type_name = type_is_text
                                        ? memory.c_string(flag.pointer(type), Limits::kNameBytes)
                                        : (code < kFlagTypes.size() ? kFlagTypes[code] : "");
      const std::size_t origin = flag.integer(attributes) & 15;
      flags_.push_back({memory.c_string(flag.pointer(name), Limits::kNameBytes),
                        read_flag_value(memory, flag.pointer(value), type_name),
                        origin < kFlagOrigins.size() ? kFlagOrigins[origin] : "other"});
    });
  }
  std::ranges::sort(flags_, {}, &Setting::name);
}

bool Flags::is_on(std::string_view name) const {
  return integer(name).value_or(0) != 0;
}

std::optional<std::int64_t> Flags::integer(std::string_view name) const {
  const auto found = std::ranges::lower_bound(flags_, name, std::less<>(), &Setting::name);
  if (found == flags_.end() || found->name != name) {
    fields_.note_absence(fmt::format("-XX:{}", name));
    return std::nullopt;
  }
  if (const auto* value = std::get_if<bool>(&found->value)) return *value;
  if (const auto* value = std::get_if<std::int64_t>(&found->value)) return *value;
  if (const auto* value = std::get_if<std::uint64_t>(&found->value)) return *value;
  return std::nullopt;
}

}  // namespace vmcore::hotspot
