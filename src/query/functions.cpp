#include "query/functions.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "query/regexp.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/collections.hpp"
#include "vmcore/model/display.hpp"
#include "vmcore/model/field_path.hpp"

namespace vmcore::query {
namespace {

/// Objects of several classes may share a column, so one that lacks a field gives NULL. Only a
/// field that none of them has is a mistake.
struct FollowedPath {
  FieldPath path;
  std::size_t most_steps = 0;
  std::optional<FieldPath::End> miss;  // the furthest at which a field was lacking
  GivenCells starts;
};

/// An integer if it is one that fits. Null unless the whole text is a number.
Cell number_in(std::string_view text) {
  const auto parse = [&](auto& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end();
  };
  if (std::int64_t integer = 0; parse(integer)) return integer;
  double real = 0;
  return parse(real) ? real : Cell();
}

class Functions {
 public:
  explicit Functions(Context& context) : context_(context), cells_(context.cells) {
    context.last_checks.emplace_back([this] {
      for (const auto& [text, each] : paths_) {
        each.starts.require_reference();
        if (each.miss && each.miss->steps == each.most_steps && !is_of_relative(text, *each.miss))
          throw each.path.explain(*each.miss);
      }
    });
  }

  Context& context() const { return context_; }

  using Arguments = std::span<sqlite3_value* const>;

  Cell field(Arguments given) {
    const std::optional<Value> value = follow(given);
    return value ? cells_.of(*value) : Cell();
  }

  Cell ref(Arguments given) {
    const std::optional<Value> value = follow(given);
    return value && value->kind == JavaKind::reference ? cells_.of_address(value->address())
                                                       : Cell();
  }

  Cell static_value(Arguments given) {
    return cells_.of(value_at_path(context_.runtime, text_in(given[0])));
  }

  Cell class_of(Arguments given) {
    const std::optional<Object> object = required_object(given[0]);
    return object ? object->java_class().name : Cell();
  }

  Cell loader_of(Arguments given) {
    const std::optional<Object> object = required_object(given[0]);
    return object ? cells_.of_address(object->java_class().loader) : Cell();
  }

  Cell size_of(Arguments given) {
    const std::optional<Object> object = required_object(given[0]);
    return object ? static_cast<std::int64_t>(object->bytes()) : Cell();
  }

  Cell retained_size(Arguments given) {
    const Address object = in_graph(given[0]);
    return object ? static_cast<std::int64_t>(graph_->retained_bytes(object)) : Cell();
  }

  Cell dominator(Arguments given) {
    const Address object = in_graph(given[0]);
    return object ? cells_.of_address(graph_->dominator(object)) : Cell();
  }

  Cell solidity(Arguments given) {
    const Address object = in_graph(given[0]);
    return object ? name_of(graph_->solidity(object)) : Cell();
  }

  Cell text_of(Arguments given) {
    const std::optional<Object> object = object_if_any(given[0]);
    if (!object) return cell_of(given[0]).index() != 0 ? text_in(given[0]) : Cell();
    std::optional<std::string> text = display_text(*object, StringReader::kWhole);
    return text ? cells_.of_text(std::move(*text)) : Cell();
  }

  Cell number_of(Arguments given) {
    const Cell cell = cell_of(given[0]);
    if (!std::holds_alternative<std::string_view>(cell)) return cell;
    const Cell text = text_of(given);
    return text.index() != 0 ? number_in(std::get<std::string_view>(text)) : Cell();
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): kFunctions takes members
  Cell address_number(Arguments given) {
    const Cell cell = cell_of(given[0]);
    if (const std::optional<Address> address = address_in(cell))
      return static_cast<std::int64_t>(address->value());
    if (std::holds_alternative<std::string_view>(cell)) refuse_value();
    return cell;
  }

  /// A text's is in UTF-16 units, as Java's is.
  Cell length_of(Arguments given) {
    const std::optional<Object> object = object_if_any(given[0]);
    if (object && object->java_class().is_array) return std::int64_t{object->length()};
    if (const auto size = object ? collection_size(*object) : std::nullopt)
      return static_cast<std::int64_t>(*size);
    const Cell text = text_of(given);
    return text.index() != 0 ? std::ssize(to_utf16(std::get<std::string_view>(text))) : Cell();
  }

  Cell regexp(Arguments given) {
    if (cell_of(given[0]).index() == 0 || cell_of(given[1]).index() == 0) return {};
    return std::int64_t{cached(regexps_, text_in(given[0]), [&](std::string_view pattern) {
                          return Regexp(pattern);
                        }).is_found_in(text_in(given[1]))};
  }

 private:
  static std::string_view text_in(sqlite3_value* value) {
    const std::uint8_t* text = sqlite3_value_text(value);
    return as_text({text, static_cast<std::size_t>(sqlite3_value_bytes(value))});
  }

  /// A query has a few, unless it takes them from the heap.
  template <class T, class Make>
  static T& cached(std::map<std::string, T, std::less<>>& known, std::string_view text,
                   const Make& make) {
    constexpr std::size_t kMost = 256;
    if (const auto found = known.find(text); found != known.end()) return found->second;
    if (known.size() == kMost) known.clear();
    return known.emplace(text, make(text)).first->second;
  }

  std::optional<Object> object_if_any(sqlite3_value* value) const {
    const Cell cell = cell_of(value);
    if (const auto* number = std::get_if<std::int64_t>(&cell))
      return cells_.object_at(Address(*number));
    const std::optional<Address> address = address_in(cell);
    return address ? cells_.object_at(*address) : std::nullopt;
  }

  std::optional<Object> required_object(sqlite3_value* value) {
    const Cell cell = cell_of(value);
    std::optional<Object> object = cells_.object_in(cell);
    if (object || cell.index() == 0 || address_in(cell)) return object;
    refuse_value();
  }

  /// Whether the field that a path starts with is in another class of the object's table, whose
  /// instances the query may have left out.
  bool is_of_relative(std::string_view path, const FieldPath::End& miss) const {
    if (miss.steps != 0) return false;
    if (path.starts_with('.')) path.remove_prefix(1);
    const std::string_view name = path.substr(0, path.find_first_of(".["));
    const Object object(context_.runtime, miss.value.address());
    const auto has_field = [&](const JavaClass* type) {
      const JavaField* found = nullptr;
      Findings().attempt("a class's fields",
                         [&] { found = find_instance_field(context_.runtime, *type, name); });
      return found != nullptr;
    };
    return std::ranges::any_of(context_.table_classes, [&](const auto& classes) {
      return std::ranges::count(classes, &object.java_class()) != 0 &&
             std::ranges::any_of(classes, has_field);
    });
  }

  Address in_graph(sqlite3_value* value) {
    const std::optional<Object> object = required_object(value);
    if (object && graph_ == nullptr) graph_ = &context_.graph();
    return object && graph_->has_object(object->address()) ? object->address() : Address();
  }

  std::optional<Value> follow(Arguments given) {
    FollowedPath& followed = cached(paths_, text_in(given[1]), [&](std::string_view text) {
      return FollowedPath{{context_.runtime, text}};
    });
    const std::optional<Object> start = followed.starts.object_in(cells_, cell_of(given[0]));
    if (!start) return std::nullopt;
    const FieldPath::End end =
        followed.path.follow({JavaKind::reference, start->address().value()});
    followed.most_steps = std::max(followed.most_steps, end.steps);
    if (end.steps == followed.path.size()) return end.value;
    if (followed.path.lacks_field(end) && end.steps == followed.most_steps) followed.miss = end;
    return std::nullopt;
  }

  Context& context_;
  CellReader& cells_;
  const HeapGraph* graph_ = nullptr;
  std::map<std::string, FollowedPath, std::less<>> paths_;
  std::map<std::string, Regexp, std::less<>> regexps_;
};

template <Cell (Functions::*kFunction)(Functions::Arguments)>
void call_function(sqlite3_context* call, int count, sqlite3_value** values) {
  auto& functions = *static_cast<Functions*>(sqlite3_user_data(call));
  Context& context = functions.context();
  const int status = context.guard([&] {
    set_result(call, context.cells.attempt([&] {
      return (functions.*kFunction)({values, static_cast<std::size_t>(count)});
    }));
  });
  if (status != SQLITE_OK) sqlite3_result_error_code(call, status);
}

struct FunctionRow {
  const char* name;
  int arguments;
  void (*call)(sqlite3_context*, int, sqlite3_value**);
};

constexpr auto kFunctions = std::to_array<FunctionRow>({
    {"field", 2, call_function<&Functions::field>},
    {"ref", 2, call_function<&Functions::ref>},
    {"static", 1, call_function<&Functions::static_value>},
    {"class_of", 1, call_function<&Functions::class_of>},
    {"loader_of", 1, call_function<&Functions::loader_of>},
    {"size_of", 1, call_function<&Functions::size_of>},
    {"retained_size", 1, call_function<&Functions::retained_size>},
    {"dominator", 1, call_function<&Functions::dominator>},
    {"solidity", 1, call_function<&Functions::solidity>},
    {"text_of", 1, call_function<&Functions::text_of>},
    {"number_of", 1, call_function<&Functions::number_of>},
    {"address_number", 1, call_function<&Functions::address_number>},
    {"length_of", 1, call_function<&Functions::length_of>},
    {"regexp", 2, call_function<&Functions::regexp>},
});

}  // namespace

void add_functions(Context& context, sqlite3* database) {
  // The database deletes it with the first function.
  auto* functions = new Functions(context);
  for (const FunctionRow& each : kFunctions) {
    constexpr auto kDelete = +[](void* own) { delete static_cast<Functions*>(own); };
    if (sqlite3_create_function_v2(database, each.name, each.arguments,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC, functions, each.call,
                                   nullptr, nullptr,
                                   &each == kFunctions.data() ? kDelete : nullptr) != SQLITE_OK)
      throw std::bad_alloc();
  }
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  names.reserve(kFunctions.size());
  for (const FunctionRow& each : kFunctions) names.emplace_back(each.name);
  return names;
}

}  // namespace vmcore::query
