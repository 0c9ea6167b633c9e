#include "vmcore/layout/manifest.hpp"

#include <algorithm>

#include "layout/structs_file.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore {
namespace {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

constexpr EmbeddedFile kEmbeddedFiles[] = {
#include "embedded_structs.inc"
};

void supply_field(const Manifest::Supply& supply, std::uint64_t location, FieldTable& table,
                  Findings& findings) {
  const std::size_t split = supply.name.rfind("::");
  const FieldEntry* origin = table.find_field(supply.from);
  const bool is_static = origin != nullptr && origin->is_static;
  FieldEntry field{supply.name.substr(0, split),
                   supply.name.substr(split + 2),
                   supply.type,
                   is_static,
                   location,
                   Source::supplement};
  const TypeEntry* owner = table.find_type(field.owner);
  // A size of 0 or 1 means that the VM gives none.
  if (!is_static && owner != nullptr && owner->size > 1 &&
      (location >= owner->size || table.scalar(field.type).width > owner->size - location)) {
    if (supply.from_user) {
      findings.add({FindingKind::bad_supplement, Severity::note, Address(),
                    fmt::format("the offset {} supplied for {} is outside its {} bytes, and was "
                                "not used",
                                static_cast<std::int64_t>(location), supply.name, owner->size)});
    }
    return;
  }
  table.add_field(std::move(field));
}

}  // namespace

std::optional<std::uint64_t> number_of(const FieldTable& table, std::string_view name) {
  if (const FieldEntry* field = table.find_field(name)) return field->location;
  if (const auto constant = table.find_constant(name)) return *constant;
  if (const TypeEntry* type = table.find_type(name)) return type->size;
  return std::nullopt;
}

Manifest Manifest::built_in(std::string_view vm) {
  Manifest manifest;
  for (const EmbeddedFile& file : kEmbeddedFiles) {
    if (file.name.starts_with(fmt::format("{}/", vm))) manifest.merge(file.text, file.name, false);
  }
  return manifest;
}

void Manifest::override_with(const std::filesystem::path& file) {
  merge(as_text(MappedFile(file).bytes()), file.string());
}

void Manifest::merge(std::string_view text, std::string_view origin, bool from_user) {
  StructsFile file = parse_structs_file(text, origin);
  for (auto& [capability, need] : file.needs) add_need(capability, std::move(need), from_user);
  for (Supply& supply : file.supplies) supply.from_user = from_user;
  // The first supply of a name wins, so a user's come first.
  supplies_.insert(from_user ? supplies_.begin() : supplies_.end(), file.supplies.begin(),
                   file.supplies.end());
  for (const Expected& each : file.expected) expected_.insert_or_assign(each.name, each);
}

void Manifest::add_need(const std::string& capability, Need need, bool from_user) {
  std::vector<Need>& needs = capabilities_[capability];
  // Any name in common identifies the entry, so a user's file outlives a change of the first name.
  const auto known = std::ranges::find_if(needs, [&](const Need& other) {
    return std::ranges::find_first_of(need.names, other.names) != need.names.end();
  });
  if (known == needs.end() || !from_user) {
    needs.push_back(std::move(need));
  } else {
    known->names.insert(known->names.begin(), need.names.begin(), need.names.end());
  }
}

void Manifest::supplement(FieldTable& table, Findings& findings) const {
  for (const Supply& supply : supplies_) {
    const std::optional<std::uint64_t> base =
        supply.from.empty() ? 0 : number_of(table, supply.from);
    if (!base || number_of(table, supply.name)) continue;
    if (!supply.when.empty() && !number_of(table, supply.when)) continue;
    const std::uint64_t number = *base + supply.plus;
    if (supply.is_constant) {
      table.add_constant(supply.name, {static_cast<std::int64_t>(number), Source::supplement});
    } else {
      supply_field(supply, number, table, findings);
    }
  }
}

const std::vector<Manifest::Need>& Manifest::needs(std::string_view capability) const {
  const auto found = capabilities_.find(capability);
  if (found == capabilities_.end()) {
    throw std::logic_error(fmt::format("structs/ has no capability {}", capability));
  }
  return found->second;
}

const Manifest::Expected* Manifest::expected(std::string_view name, int release) const {
  const auto found = expected_.find(name);
  const bool applies =
      found != expected_.end() && found->second.since <= release && release <= found->second.until;
  return applies ? &found->second : nullptr;
}

}  // namespace vmcore
