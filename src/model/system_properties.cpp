#include "vmcore/model/system_properties.hpp"

#include <map>

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore {
namespace {

/// Reads the Hashtable, or the ConcurrentHashMap that later releases keep inside Properties.
class PropertyReader {
 public:
  PropertyReader(const Runtime& runtime, Findings& findings)
      : runtime_(runtime), findings_(findings), strings_(runtime) {}

  /// Properties come before their defaults, and the first of a name stands.
  void read(std::optional<Object> properties) {
    for (; properties && guard_.visit(properties->address());
         properties = properties->follow("defaults")) {
      const std::optional<Object> map =
          properties->has_field("map") ? properties->follow("map") : properties;
      if (!map) continue;
      read_table(map->follow("table"));
      // While a ConcurrentHashMap grows, the bins already moved are here.
      if (map->has_field("nextTable")) read_table(map->follow("nextTable"));
    }
  }

  std::vector<Setting> settings() const {
    std::vector<Setting> sorted;
    sorted.reserve(found_.size());
    for (const auto& [name, value] : found_) sorted.push_back({name, value});
    return sorted;
  }

 private:
  void read_table(const std::optional<Object>& table) {
    if (!table) return;
    checked_count(table->length(), Limits::kMapEntries, table->address(),
                  "the property table's size");
    for (std::uint32_t i = 0; i < table->length(); ++i) {
      const Address bin = table->element(i).address();
      findings_.attempt("a system property", [&] { read_bin(Object::at(runtime_, bin)); });
    }
  }

  void read_bin(std::optional<Object> node) {
    if (node && node->has_field("first")) node = node->follow("first");
    ChainGuard chain("a bin of the property table", Limits::kMapEntries);
    for (; node && chain.visit(node->address()); node = node->follow("next")) {
      const std::optional<Object> key = node->follow("key");
      const std::optional<Object> value = node->follow(node->has_field("val") ? "val" : "value");
      if (key && value) found_.try_emplace(shown(*key), shown(*value));
    }
  }

  std::string shown(const Object& object) const {
    return strings_.is_string(object)
               ? strings_.text(object)
               : fmt::format("{}@{}", object.java_class().name, object.address());
  }

  const Runtime& runtime_;
  Findings& findings_;
  StringReader strings_;
  ChainGuard guard_{"the chain of default properties", Limits::kTypeDepth};
  std::map<std::string, std::string> found_;
};

}  // namespace

std::vector<Setting> system_properties(const Runtime& runtime, Findings& findings) {
  const JavaClass* system = runtime.classes().boot_class("java.lang.System");
  const std::optional<Value> props =
      system != nullptr ? static_value(runtime, *system, "props") : std::nullopt;
  if (!props) throw CorruptData(Address(), "class java.lang.System is missing or damaged");
  PropertyReader reader(runtime, findings);
  reader.read(Object::at(runtime, props->address()));
  return reader.settings();
}

}  // namespace vmcore
