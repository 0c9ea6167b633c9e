#include "hotspot/vm/properties.hpp"

#include <map>

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/collections.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::hotspot {
namespace {

class PropertyReader {
 public:
  PropertyReader(const Runtime& runtime, Findings& findings)
      : runtime_(runtime), findings_(findings), strings_(runtime) {}

  /// Properties come before their defaults, and the first of a name stands.
  void read(std::optional<Object> properties) {
    for (; properties && guard_.visit(properties->address());
         properties = properties->follow("defaults")) {
      if (const std::optional<Collection> map = Collection::of(*properties)) read_entries(*map);
    }
  }

  std::vector<Setting> settings() const {
    std::vector<Setting> sorted;
    sorted.reserve(found_.size());
    for (const auto& [name, value] : found_) sorted.push_back({name, value});
    return sorted;
  }

 private:
  void read_entries(const Collection& map) {
    const CollectionItems next = map.items();
    for (bool more = true; more;) {
      findings_.attempt("a system property", [&] {
        const std::optional<CollectionItem> entry = next();
        more = entry.has_value();
        if (!entry || !entry->key || !entry->value) return;
        found_.try_emplace(shown({runtime_, entry->key}), shown({runtime_, entry->value}));
      });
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

std::vector<Setting> read_system_properties(const Runtime& runtime, Findings& findings) {
  const JavaClass* system = runtime.classes().boot_class("java.lang.System");
  const std::optional<Value> props =
      system != nullptr ? static_value(runtime, *system, "props") : std::nullopt;
  if (!props) throw CorruptData(Address(), "class java.lang.System is missing or damaged");
  PropertyReader reader(runtime, findings);
  reader.read(Object::at(runtime, props->address()));
  return reader.settings();
}

}  // namespace vmcore::hotspot
