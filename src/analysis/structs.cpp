#include "vmcore/analysis/structs.hpp"

#include "vmcore/base/names.hpp"

namespace vmcore {
namespace {

TypeView view_type(const FieldTable& table, const AddressSpace& memory, const TypeEntry& type,
                   std::optional<Address> at, Findings& findings) {
  TypeView view{&type};
  for (const FieldEntry& field : type.fields) {
    FieldView& shown = view.fields.emplace_back(FieldView{&field});
    if (!field.is_static && !at) continue;
    shown.value = Datum();
    findings.attempt(field.qualified_name(), [&] {
      shown.value = read_vm_field(table, memory, field,
                                  field.is_static ? field.address() : *at + field.offset());
    });
  }
  return view;
}

/// The VM also uses char* for addresses of memory that holds no text.
Datum text_or_address(const AddressSpace& memory, Address pointer) {
  const std::string_view start = as_text(memory.view(pointer)).substr(0, Limits::kCStringBytes);
  const std::string_view text = start.substr(0, start.find('\0'));
  const bool has_controls = std::ranges::any_of(text, [](char byte) {
    return static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t';
  });
  if (text.empty() || text.size() == start.size() || has_controls) return pointer;
  return memory.c_string(pointer);
}

}  // namespace

Datum read_scalar(const FieldTable& table, const AddressSpace& memory, std::string_view type,
                  Address address) {
  const Scalar scalar = table.scalar(type);
  if (scalar.bits != 0) return {};
  switch (scalar.kind) {
    case Scalar::Kind::boolean:
      return memory.read<std::uint8_t>(address) != 0;
    case Scalar::Kind::integer: {
      const std::int64_t number = memory.integer(address, scalar.width, scalar.is_signed);
      return scalar.is_signed ? Datum(number) : Datum(static_cast<std::uint64_t>(number));
    }
    case Scalar::Kind::floating:
      return scalar.width == 4 ? Datum(memory.read<float>(address))
                               : Datum(memory.read<double>(address));
    case Scalar::Kind::pointer:
      return memory.pointer(address);
    case Scalar::Kind::c_string:
      return text_or_address(memory, memory.pointer(address));
    case Scalar::Kind::relative_pointer: {
      const std::int64_t distance = memory.integer(address, scalar.width, true);
      return distance != 0 ? address + distance : Address();
    }
    case Scalar::Kind::none:
      break;
  }
  return {};
}

Datum read_vm_field(const FieldTable& table, const AddressSpace& memory, const FieldEntry& field,
                    Address address) {
  constexpr unsigned kWordBits = 64;
  const Scalar scalar = table.scalar(field.type);
  if (scalar.bits == 0 || !field.first_bit || *field.first_bit + scalar.bits > kWordBits) {
    return read_scalar(table, memory, field.type, address);
  }
  const auto at_top = static_cast<std::uint64_t>(memory.integer(address, scalar.width, false))
                      << (kWordBits - *field.first_bit - scalar.bits);
  const unsigned below = kWordBits - scalar.bits;
  return scalar.is_signed ? Datum(static_cast<std::int64_t>(at_top) >> below)
                          : Datum(at_top >> below);
}

StructsView view_structs(const FieldTable& table, const AddressSpace& memory,
                         std::string_view pattern, std::optional<Address> at, Findings& findings) {
  StructsView view{.at = at};
  if (at && memory.view(*at).empty()) memory.fault(*at, 1);
  const std::string members = fmt::format("{}::*", pattern);
  for (const auto& constant : table.constants()) {
    if (!at && (matches_glob(pattern, constant.first) || matches_glob(members, constant.first))) {
      view.constants.push_back(&constant);
    }
  }
  std::vector<const TypeEntry*> types = table.ancestry(pattern);
  if (types.empty() && !at) {
    for (const auto& [name, type] : table.types()) {
      if (matches_glob(pattern, name)) types.push_back(&type);
    }
  }
  if (types.empty() && view.constants.empty()) types.push_back(&table.type(pattern));
  for (const TypeEntry* type : types)
    view.types.push_back(view_type(table, memory, *type, at, findings));
  return view;
}

FieldAnswer query_field(const FieldTable& table, const AddressSpace& memory, std::string_view name,
                        std::string_view aspect) {
  const FieldEntry& field = table.field(name);
  const auto wants = [&](std::string_view each, bool by_default) {
    return aspect.empty() ? by_default : aspect == each;
  };
  FieldAnswer answer{&field};
  if (wants("offset", !field.is_static)) answer.offset = field.offset();
  if (wants("address", field.is_static)) answer.address = field.address();
  if (wants("value", field.is_static))
    answer.value = read_scalar(table, memory, field.type, field.address());
  return answer;
}

}  // namespace vmcore
