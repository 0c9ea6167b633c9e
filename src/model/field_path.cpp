#include "vmcore/model/field_path.hpp"

#include <algorithm>
#include <charconv>

#include "vmcore/base/names.hpp"
#include "vmcore/model/collections.hpp"
#include "vmcore/model/display.hpp"

namespace vmcore {
namespace {

Value reference_to(Address object) {
  return {JavaKind::reference, object.value()};
}

std::optional<Value> value_of_key(const Collection& map, const Runtime& runtime,
                                  const std::string& text) {
  const CollectionItems next = map.items();
  while (const std::optional<CollectionItem> item = next()) {
    const std::optional<Object> key = Object::at(runtime, item->key);
    if (key ? fmt::format("{}", item->key) == text || display_text(*key, text.size() + 1) == text
            : text == "null")
      return reference_to(item->value);
  }
  return std::nullopt;
}

std::optional<Value> item_of(const Object& object, const std::string& name) {
  std::uint64_t index = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), index);
  if (error != std::errc() || *end != '\0') index = UINT64_MAX;
  if (object.java_class().is_array)
    return index < object.length() ? std::optional(object.element(index)) : std::nullopt;
  const std::optional<Collection> collection = Collection::of(object);
  if (!collection) return std::nullopt;
  if (collection->kind() == CollectionKind::map)
    return value_of_key(*collection, object.runtime(), name);
  if (index >= collection->size()) return std::nullopt;
  return reference_to(collection->element(index));
}

/// A static may be named through a subclass, as in Java.
std::optional<Value> inherited_static(const Runtime& runtime, const JavaClass& type,
                                      std::string_view name, NearestName& nearest) {
  for (const JavaClass* owner = &type; owner != nullptr; owner = owner->super) {
    for (const JavaField& field : runtime.class_reader().declared_fields(*owner)) {
      if (!field.is_static) continue;
      if (field.name == name) return static_value(runtime, *owner, field);
      nearest.consider(field.name);
    }
  }
  return std::nullopt;
}

const JavaClass& only_class(std::span<const JavaClass* const> classes) {
  if (classes.size() == 1) return *classes.front();
  std::vector<std::string> choices;
  for (const JavaClass* each : classes.first(std::min<std::size_t>(classes.size(), 5)))
    choices.push_back(each->loader ? fmt::format("{}@{}", each->name, each->loader)
                                   : each->name + "@boot");
  throw UsageError(FindingKind::ambiguous_class,
                   fmt::format("{} loaders define {}; choose one, as in {}", classes.size(),
                               classes.front()->name, fmt::join(choices, " or ")));
}

/// Takes the class and its static off the front of `text`. The longest name of a class wins.
Value take_static(const Runtime& runtime, std::string_view& text) {
  const std::string_view names = text.substr(0, text.find('['));
  std::optional<UsageError> likeliest;
  for (std::size_t end = names.size(); end != 0 && end != std::string_view::npos;
       end = names.rfind('.', end - 1)) {
    std::vector<const JavaClass*> classes;
    try {
      classes = chosen_classes(runtime, names.substr(0, end));
    } catch (const UsageError& unknown) {
      if (!likeliest || std::string_view(unknown.what()).ends_with('?')) likeliest = unknown;
      continue;
    }
    const JavaClass& type = only_class(classes);
    text.remove_prefix(end);
    if (!text.starts_with('.')) return reference_to(type.mirror);
    const std::string_view name = text.substr(1, text.find_first_of(".[", 1) - 1);
    text.remove_prefix(name.size() + 1);
    NearestName nearest(name);
    if (const std::optional<Value> value = inherited_static(runtime, type, name, nearest))
      return *value;
    throw UsageError(FindingKind::unknown_field,
                     fmt::format("class {} has no static {}{}{}", type.name, name,
                                 nearest.suggestion(), advice_on_field_names(runtime)));
  }
  throw likeliest.value_or(
      UsageError(FindingKind::bad_path, "a path starts with a class or an address"));
}

}  // namespace

FieldPath::FieldPath(const Runtime& runtime, std::string_view text) : runtime_(&runtime) {
  for (std::string_view rest = text; !rest.empty();) {
    Step& step = steps_.emplace_back(Step{.is_item = rest.starts_with('[')});
    const bool is_quoted = rest.starts_with("[\"") || rest.starts_with("['");
    const std::string closing = is_quoted ? std::string{rest[1], ']'} : "]";
    rest.remove_prefix(step.is_item ? closing.size() : (rest.starts_with('.') ? 1 : 0));
    const std::size_t end =
        step.is_item ? rest.find(closing) : std::min(rest.find_first_of(".["), rest.size());
    if (end == std::string_view::npos || (end == 0 && !is_quoted)) {
      throw UsageError(FindingKind::bad_path,
                       fmt::format("{} is no path of fields, such as customer.orders[0].id", text));
    }
    step.name = rest.substr(0, end);
    rest.remove_prefix(end + (step.is_item ? closing.size() : 0));
  }
}

std::optional<Value> FieldPath::take(Step& step, const Object& object) const {
  if (step.is_item) return item_of(object, step.name);
  const JavaClass& type = object.java_class();
  if (type.is_array && step.name == "length") return Value{JavaKind::int32, object.length()};
  if (step.last_class != &type) {
    step.last_field = find_instance_field(*runtime_, type, step.name);
    step.last_class = &type;
  }
  return step.last_field != nullptr ? std::optional(object.field(*step.last_field)) : std::nullopt;
}

FieldPath::End FieldPath::follow(Value start) {
  End end{start};
  for (; end.steps < size() && end.value.kind == JavaKind::reference && end.value.address();
       ++end.steps) {
    const std::optional<Value> next = take(steps_[end.steps], {*runtime_, end.value.address()});
    if (!next) break;
    end.value = *next;
  }
  return end;
}

UsageError FieldPath::explain(const End& end) const {
  const Step& step = steps_.at(end.steps);
  const std::string wanted = fmt::format("{} {}", step.is_item ? "item" : "field", step.name);
  if (end.value.kind != JavaKind::reference || !end.value.address()) {
    return {FindingKind::bad_path,
            fmt::format("{} is {}, so it has no {}",
                        end.steps != 0 ? steps_[end.steps - 1].name : "the start of the path",
                        show(end.value.datum()), wanted)};
  }
  const Object object(*runtime_, end.value.address());
  NearestName nearest(step.name);
  for (const JavaField* each : instance_fields(*runtime_, object.java_class()))
    nearest.consider(each->name);
  return {
      step.is_item ? FindingKind::bad_path : FindingKind::unknown_field,
      fmt::format("the {} at {} has no {}{}", object.java_class().name, object.address(), wanted,
                  step.is_item ? "" : nearest.suggestion() + advice_on_field_names(*runtime_))};
}

std::string advice_on_field_names(const Runtime& runtime) {
  if (std::ranges::none_of(runtime.classes(), &JavaClass::may_lack_field_names)) return {};
  return " (a native image keeps few names: --classpath adds those of instance fields, and a "
         "build with --enable-monitoring=heapdump has statics too)";
}

std::vector<const JavaClass*> chosen_classes(const Runtime& runtime, std::string_view text) {
  const std::size_t at = text.rfind('@');
  const std::string_view which = at != std::string_view::npos ? text.substr(at + 1) : "";
  const std::optional<Address> address = which == "boot" ? Address() : parse_address(which);
  if (!address) return runtime.classes().named(text);
  std::vector<const JavaClass*> classes = runtime.classes().named(text.substr(0, at));
  std::erase_if(classes, [&](const JavaClass* each) {
    return each->loader != address && each->address != address;
  });
  if (!classes.empty()) return classes;
  throw UsageError(FindingKind::unknown_class,
                   fmt::format("loader {} did not define {}; `classes` shows those that did", which,
                               text.substr(0, at)));
}

Value value_at_path(const Runtime& runtime, std::string_view text) {
  const std::string_view first = text.substr(0, text.find_first_of(".["));
  const std::optional<Address> address =
      first.starts_with("0x") ? parse_address(first) : std::nullopt;
  if (address) text.remove_prefix(first.size());
  const Value start = address ? reference_to(*address) : take_static(runtime, text);
  FieldPath path(runtime, text);
  const FieldPath::End end = path.follow(start);
  if (end.steps < path.size()) throw path.explain(end);
  return end.value;
}

}  // namespace vmcore
