#include "layout/structs_file.hpp"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <algorithm>

#include "vmcore/base/names.hpp"

namespace vmcore {
namespace {

using Json = rapidjson::Value;

class StructsParser {
 public:
  explicit StructsParser(std::string_view origin) : origin_(origin) {}

  StructsFile parse(std::string_view text) {
    constexpr int kFormat = 1;
    require(text.size() <= Limits::kStructsFileBytes, "it is too large");
    rapidjson::Document root;
    root.Parse<rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
               rapidjson::kParseIterativeFlag>(text.begin(), text.size());
    if (root.HasParseError()) {
      const auto line = std::ranges::count(text.substr(0, root.GetErrorOffset()), '\n') + 1;
      fail(fmt::format("line {}: {}", line, rapidjson::GetParseError_En(root.GetParseError())));
    }
    require(root.IsObject() && root.HasMember("format") && root["format"].IsInt(),
            "it must be an object with \"format\": 1");
    require(root["format"].GetInt() == kFormat, "its format needs another release of this program");
    require_keys(root, {"format", "capabilities", "supplement", "expected"});
    if (root.HasMember("capabilities")) read_capabilities(root["capabilities"]);
    for (const Json* supply : list(root, "supplement")) read_supply(*supply);
    for (const Json* expected : list(root, "expected")) read_expected(*expected);
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(FindingKind::bad_structs_file,
                     fmt::format("{} is not a valid structs file: {}", origin_, cause));
  }

  void require(bool condition, std::string_view cause) const {
    if (!condition) fail(cause);
  }

  void require_keys(const Json& object, std::initializer_list<std::string_view> keys) const {
    require(object.IsObject(), fmt::format("expected an object with {}", fmt::join(keys, ", ")));
    for (const auto& member : object.GetObject()) {
      const std::string_view key = member.name.GetString();
      if (std::ranges::find(keys, key) != keys.end()) continue;
      NearestName nearest(key);
      for (const std::string_view known : keys) nearest.consider(known);
      fail(fmt::format("unknown key \"{}\"{}", key, nearest.suggestion()));
    }
  }

  std::vector<const Json*> list(const Json& object, const char* key) const {
    std::vector<const Json*> items;
    if (!object.HasMember(key)) return items;
    require(object[key].IsArray(), fmt::format("\"{}\" must be a list", key));
    for (const Json& item : object[key].GetArray()) items.push_back(&item);
    return items;
  }

  std::string name(const Json& value) const {
    require(value.IsString(), "a name must be a string");
    return value.GetString();
  }

  std::string name_at(const Json& object, const char* key) const {
    return object.HasMember(key) ? name(object[key]) : "";
  }

  void read_capabilities(const Json& capabilities) {
    require(capabilities.IsObject(), "\"capabilities\" must be an object");
    for (const auto& capability : capabilities.GetObject()) {
      require_keys(capability.value, {"required", "optional"});
      for (const bool required : {true, false}) {
        for (const Json* names : list(capability.value, required ? "required" : "optional")) {
          file_.needs.emplace_back(capability.name.GetString(), read_need(*names, required));
        }
      }
    }
  }

  Manifest::Need read_need(const Json& names, bool required) const {
    Manifest::Need need{.required = required};
    if (names.IsArray()) {
      for (const Json& each : names.GetArray()) need.names.push_back(name(each));
    } else {
      need.names.push_back(name(names));
    }
    require(!need.names.empty(), "a list of names is empty");
    need.key = need.names.front();
    return need;
  }

  void read_supply(const Json& entry) {
    require_keys(entry, {"field", "constant", "type", "from", "plus", "offset", "value", "when"});
    Manifest::Supply supply{.is_constant = entry.HasMember("constant"),
                            .type = name_at(entry, "type"),
                            .from = name_at(entry, "from"),
                            .when = name_at(entry, "when")};
    supply.name = name_at(entry, supply.is_constant ? "constant" : "field");
    require(supply.is_constant || supply.name.find("::") != std::string::npos,
            "a supplement needs \"field\": \"Type::name\" or \"constant\"");
    const char* number = !supply.from.empty() ? "plus" : (supply.is_constant ? "value" : "offset");
    const int numbers =
        entry.HasMember("plus") + entry.HasMember("value") + entry.HasMember("offset");
    require(numbers == 1 && entry.HasMember(number) && entry[number].IsInt64(),
            fmt::format("{} needs \"{}\" with a whole number, and no other", supply.name, number));
    supply.plus = entry[number].GetInt64();
    file_.supplies.push_back(std::move(supply));
  }

  void read_expected(const Json& entry) {
    require_keys(entry, {"name", "since", "until", "without"});
    Manifest::Expected expected{.name = name_at(entry, "name"),
                                .without = name_at(entry, "without")};
    require(!expected.name.empty(), "an entry of \"expected\" needs a \"name\"");
    const auto read_release = [&](const char* key, int& release) {
      if (!entry.HasMember(key)) return;
      require(entry[key].IsInt(), fmt::format("\"{}\" must be a Java release, such as 21", key));
      release = entry[key].GetInt();
    };
    read_release("since", expected.since);
    read_release("until", expected.until);
    file_.expected.push_back(std::move(expected));
  }

  std::string_view origin_;
  StructsFile file_;
};

}  // namespace

StructsFile parse_structs_file(std::string_view text, std::string_view origin) {
  return StructsParser(origin).parse(text);
}

}  // namespace vmcore
