#include "vmcore/layout/field_table.hpp"

#include <algorithm>
#include <bit>

#include "vmcore/base/error.hpp"
#include "vmcore/base/names.hpp"

namespace vmcore {

std::string bare_type(std::string_view type) {
  std::string bare(type);
  for (const std::string_view word : {"const ", " const", "volatile ", " volatile", "*const"}) {
    for (std::size_t at = bare.find(word); at != std::string::npos; at = bare.find(word, at)) {
      const std::size_t kept = word.starts_with('*') ? 1 : 0;
      bare.erase(at + kept, word.size() - kept);
    }
  }
  for (const std::string_view word : {"struct ", "class ", "union ", "enum "}) {
    if (bare.starts_with(word)) return bare.substr(word.size());
  }
  return bare;
}

std::string_view name_of(Source source) {
  return source == Source::vm ? "vm" : "supplement";
}

std::uint64_t FieldEntry::offset() const {
  if (!is_static) return location;
  throw UsageError(FindingKind::wrong_field_kind,
                   fmt::format("{} is a static, which has no offset; ask for its address or value",
                               qualified_name()));
}

Address FieldEntry::address() const {
  if (is_static) return Address(location);
  throw UsageError(FindingKind::wrong_field_kind,
                   fmt::format("{} is an instance field, which has no address or value of its own; "
                               "ask for its offset",
                               qualified_name()));
}

void FieldTable::add_type(const TypeEntry& type) {
  types_.try_emplace(type.name, type);
}

void FieldTable::add_field(FieldEntry field) {
  TypeEntry& owner = types_.try_emplace(field.owner, TypeEntry{field.owner}).first->second;
  if (std::ranges::find(owner.fields, field.name, &FieldEntry::name) == owner.fields.end()) {
    owner.fields.push_back(std::move(field));
  }
}

void FieldTable::add_constant(std::string name, ConstantEntry constant) {
  constants_.try_emplace(std::move(name), constant);
}

void FieldTable::add_scalar(std::string spelling, Scalar scalar) {
  scalars_.try_emplace(std::move(spelling), scalar);
}

const TypeEntry* FieldTable::find_type(std::string_view name) const {
  auto found = types_.find(name);
  if (found == types_.end() && name.find(' ') != std::string_view::npos) {
    found = types_.find(bare_type(name));
  }
  return found != types_.end() ? &found->second : nullptr;
}

std::vector<const TypeEntry*> FieldTable::ancestry(std::string_view name) const {
  std::vector<const TypeEntry*> chain;
  for (const TypeEntry* type = find_type(name);
       type != nullptr && chain.size() < Limits::kTypeDepth; type = find_type(type->parent)) {
    chain.push_back(type);
  }
  return chain;
}

const FieldEntry* FieldTable::find_field(std::string_view qualified_name) const {
  const std::size_t split = qualified_name.rfind("::");
  if (split == std::string_view::npos) return nullptr;
  for (const TypeEntry* type : ancestry(qualified_name.substr(0, split))) {
    const auto found =
        std::ranges::find(type->fields, qualified_name.substr(split + 2), &FieldEntry::name);
    if (found != type->fields.end()) return &*found;
  }
  return nullptr;
}

std::optional<std::int64_t> FieldTable::find_constant(std::string_view name) const {
  const auto found = constants_.find(name);
  return found != constants_.end() ? std::optional(found->second.value) : std::nullopt;
}

const TypeEntry& FieldTable::type(std::string_view name) const {
  if (const TypeEntry* found = find_type(name)) return *found;
  NearestName nearest(name);
  for (const auto& [known, entry] : types_) nearest.consider(known);
  throw UsageError(FindingKind::unknown_type,
                   fmt::format("this VM has no type {}{}", name, nearest.suggestion()));
}

const FieldEntry& FieldTable::field(std::string_view qualified_name) const {
  if (const FieldEntry* found = find_field(qualified_name)) return *found;
  NearestName nearest(qualified_name);
  for (const auto& [name, type] : types_) {
    for (const FieldEntry& known : type.fields) nearest.consider(known.qualified_name());
  }
  throw UsageError(FindingKind::unknown_field,
                   fmt::format("this VM has no field {}{}", qualified_name, nearest.suggestion()));
}

Scalar FieldTable::scalar(std::string_view type) const {
  using Kind = Scalar::Kind;
  if (const auto told = scalars_.find(type); told != scalars_.end()) return told->second;
  const std::string bare = bare_type(type);
  if (bare == "char*") return {Kind::c_string};
  if (bare.ends_with('*') || bare == "address") return {Kind::pointer};
  if (bare == "bool") return {Kind::boolean, 1};
  if (bare == "float" || bare == "jfloat") return {Kind::floating, 4};
  if (bare == "double" || bare == "jdouble") return {Kind::floating, 8};

  const TypeEntry* entry = find_type(bare);
  if (entry == nullptr || entry->size > kWord || !std::has_single_bit(entry->size)) return {};
  const auto width = static_cast<unsigned>(entry->size);
  if (entry->is_integer) return {Kind::integer, width, !entry->is_unsigned};
  if (entry->is_reference && width == kWord) return {Kind::pointer};
  // The VM lists Java's primitive types and some enums without calling them integers.
  return {Kind::integer, width,
          bare.starts_with('j') && !bare.starts_with("ju") && bare != "jchar"};
}

}  // namespace vmcore
