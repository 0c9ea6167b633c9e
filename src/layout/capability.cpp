#include "vmcore/layout/capability.hpp"

#include <algorithm>

namespace vmcore {

Capability::Capability(std::string_view name, const Manifest& manifest, const FieldTable& table,
                       const AddressSpace& memory, Release release)
    : name_(name), manifest_(&manifest), release_(release), table_(&table), memory_(&memory) {
  for (const Manifest::Need& need : manifest.needs(name)) {
    const auto found = std::ranges::find_if(
        need.names, [&](const std::string& each) { return number_of(table, each).has_value(); });
    if (found == need.names.end() && need.required) missing(need.key);
    const std::string resolved = found != need.names.end() ? *found : "";
    names_[need.key] = resolved;
    for (const std::string& alias : need.names) names_.try_emplace(alias, resolved);
  }
}

void Capability::missing(std::string_view key) const {
  throw InputError(FindingKind::missing_field,
                   fmt::format("this VM does not export {}, which the \"{}\" capability needs; "
                               "give its name or offset in a --structs file",
                               key, name_));
}

const std::string& Capability::lookup(std::string_view key) const {
  const auto found = names_.find(key);
  if (found == names_.end()) {
    throw std::logic_error(fmt::format("structs/ does not list {} under {}", key, name_));
  }
  return found->second;
}

const FieldEntry& Capability::field(std::string_view key, bool is_static) const {
  const FieldEntry* found = table_->find_field(lookup(key));
  // A reader that is only trying a guess may swallow the error.
  if (found == nullptr) note_absence(key);
  if (found == nullptr || found->is_static != is_static) missing(key);
  return *found;
}

bool Capability::has(std::string_view key) const {
  if (!lookup(key).empty()) return true;
  note_absence(key);
  return false;
}

void Capability::note_absence(std::string_view name) const {
  const Manifest::Expected* expected =
      release_.findings != nullptr ? manifest_->expected(name, release_.major) : nullptr;
  if (expected == nullptr) return;
  if (expected->without.empty()) missing(name);
  release_.findings->add({FindingKind::missing_field, Severity::inconclusive, Address(),
                          fmt::format("this VM does not export {}, so {}; give its name or offset "
                                      "in a --structs file",
                                      name, expected->without)});
}

bool Capability::is_static(std::string_view key) const {
  const FieldEntry* found = table_->find_field(lookup(key));
  return found != nullptr && found->is_static;
}

Member Capability::member(std::string_view key) const {
  const FieldEntry& entry = field(key, false);
  const Scalar scalar = table_->scalar(entry.type);
  return {entry.offset(), scalar.width, scalar.is_signed};
}

std::optional<Member> Capability::optional_member(std::string_view key) const {
  return has(key) ? std::optional(member(key)) : std::nullopt;
}

std::string_view Capability::type_of(std::string_view key) const {
  return field(key, false).type;
}

Address Capability::static_address(std::string_view key) const {
  return field(key, true).address();
}

std::int64_t Capability::static_integer(std::string_view key) const {
  const FieldEntry& entry = field(key, true);
  const Scalar scalar = table_->scalar(entry.type);
  return memory_->integer(entry.address(), scalar.width, scalar.is_signed);
}

StructPtr Capability::static_pointer(std::string_view key) const {
  return {*memory_, memory_->pointer(static_address(key))};
}

std::string Capability::static_c_string(std::string_view key) const {
  return memory_->c_string(static_pointer(key).address());
}

std::int64_t Capability::constant(std::string_view key) const {
  const std::optional<std::int64_t> value = table_->find_constant(lookup(key));
  if (!value) missing(key);
  return *value;
}

std::uint64_t Capability::size_of(std::string_view key) const {
  const TypeEntry* type = table_->find_type(lookup(key));
  if (type == nullptr || type->size == 0) missing(key);
  return type->size;
}

}  // namespace vmcore
