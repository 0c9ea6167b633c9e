#include <algorithm>
#include <ranges>

#include "native_image/fields/class_path.hpp"
#include "native_image/fields/layout_rule.hpp"
#include "native_image/fields/sources.hpp"

namespace vmcore::native_image {
namespace {

/// A class's fields where the rule puts them, if that agrees with what the image has.
struct Match {
  Declaration fields;
  InstanceLayout layout;
  bool is_declared = true;    ///< otherwise the class is unknown, and only seems to have no fields
  bool has_instance = false;  ///< the size of it or of a subclass agrees
  bool is_needed = false;     ///< by a declared subclass
};

class FieldInference {
 public:
  FieldInference(const Vm& vm, LayoutRule rule)
      : vm_(vm), empty_(rule, vm.image().first_field()), matches_(vm.classes().size()) {}

  KnownFields infer() && {
    const std::vector<const JavaClass*>& classes = vm_.hubs().from_the_top();
    for (const JavaClass* type : classes) {
      Findings reported_with_its_fields;
      reported_with_its_fields.attempt("a class", [&] { matches_[type->id] = find_match(*type); });
    }
    KnownFields known(matches_.size());
    for (const JavaClass* each : classes | std::views::reverse) {
      std::optional<Match>& match = matches_[each->id];
      if (!match || !match->has_instance) continue;
      const bool is_known = match->is_declared || match->is_needed;
      if (is_known) known[each->id] = std::move(match->fields);
      if (each->super == nullptr) continue;
      if (std::optional<Match>& above = matches_[each->super->id]) {
        above->has_instance = true;
        above->is_needed |= is_known;
      }
    }
    return known;
  }

 private:
  std::optional<Match> find_match(const JavaClass& type) const {
    if (type.name == "java.lang.Object") return Match{{}, empty_, true, true};
    const LayoutWord layout = vm_.hubs().layout_of(type);
    if (type.super == nullptr || !(layout.is_instance() || layout.is_abstract()))
      return std::nullopt;
    if (type.name == "java.lang.ref.Reference") return match_reference(type);
    std::vector<Declaration> candidates = jdk_declarations(type.name, vm_.vm().major);
    if (const Declaration* given = vm_.class_path().find(type.name))
      candidates.insert(candidates.begin(), *given);
    for (Declaration& each : candidates) {
      if (std::optional<Match> match = try_match(type, std::move(each))) return match;
    }
    std::optional<Match> empty = candidates.empty() ? try_match(type, {}) : std::nullopt;
    if (empty) empty->is_declared = false;
    return empty;
  }

  std::optional<Match> try_match(const JavaClass& type, Declaration fields) const {
    const std::optional<Match>& above = matches_[type.super->id];
    if (!above) return std::nullopt;
    Match match{std::move(fields), above->layout};
    match.layout.place(match.fields);
    std::vector<std::uint32_t> references = declared_references(vm_, *type.super);
    for (JavaField& field : match.fields) {
      field.inferred = true;
      if (field.kind == JavaKind::reference) references.push_back(field.offset);
    }
    std::ranges::sort(references);
    if (references != declared_references(vm_, type)) return std::nullopt;
    if (vm_.hubs().layout_of(type).is_abstract()) return match;
    match.has_instance = true;
    return has_its_size(type, match.layout) ? std::optional(match) : std::nullopt;
  }

  bool has_its_size(const JavaClass& type, InstanceLayout layout) const {
    const InstanceMaps& maps = vm_.maps();
    if (maps.monitor_of(type) != 0 && layout.place(kWord) != maps.monitor_of(type)) return false;
    if (!vm_.image().has_hash_in_header()) {
      const std::uint32_t hash = layout.place(4);
      if (maps.hash_of(type) != 0 && hash != maps.hash_of(type)) return false;
    }
    return align_up(layout.end(), kWord) == type.fixed_bytes;
  }

  /// The VM has a class of its own for it, whose map leaves out what the collector treats apart.
  Match match_reference(const JavaClass& type) const {
    Match match{{}, empty_, true, true};
    const std::vector<std::uint32_t> references = declared_references(vm_, type);
    match.fields.push_back(
        {"referent", "java.lang.Object", JavaKind::reference, match.layout.place(kWord)});
    while (!references.empty() && match.layout.end() <= references.back()) {
      const std::uint32_t offset = match.layout.place(kWord);
      if (std::ranges::binary_search(references, offset))
        match.fields.push_back(field_at_offset(offset, JavaKind::reference));
    }
    return match;
  }

  const Vm& vm_;
  InstanceLayout empty_;
  std::vector<std::optional<Match>> matches_;
};

}  // namespace

std::vector<std::uint32_t> declared_references(const Vm& vm, const JavaClass& type) {
  std::vector<std::uint32_t> references = vm.maps().references_of(type);
  std::erase(references, vm.maps().monitor_of(type));
  return references;
}

KnownFields infer_fields(const Vm& vm) {
  KnownFields newer = FieldInference(vm, LayoutRule::fills_gaps).infer();
  if (!vm.image().has_hash_in_header()) return newer;
  // The rules often give one size with other offsets, but the wrong one fails for some classes.
  KnownFields older = FieldInference(vm, LayoutRule::appends).infer();
  const auto count = [](const KnownFields& known) {
    return std::ranges::count_if(known, [](const auto& each) { return each.has_value(); });
  };
  return count(older) > count(newer) ? older : newer;
}

}  // namespace vmcore::native_image
