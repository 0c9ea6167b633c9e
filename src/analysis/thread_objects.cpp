#include "analysis/thread_objects.hpp"

#include "vmcore/base/limits.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore {
namespace {

Object as_thread(const Object& object) {
  if (const std::optional<Object> thread = object.as("java.lang.Thread")) return *thread;
  throw CorruptData(object.address(), fmt::format("{} is a {}, not a Thread", object.address(),
                                                  object.java_class().name));
}

}  // namespace

std::int64_t id_of_thread(const Object& thread) {
  return as_thread(thread).field("tid").integer();
}

std::string name_of_thread(const Object& thread) {
  const std::optional<Object> name = as_thread(thread).follow("name");
  return name ? StringReader(thread.runtime()).text(*name, Limits::kValueCharacters) : "";
}

bool has_thread_ended(const Object& thread) {
  const std::optional<Object> as_virtual = thread.as("java.lang.VirtualThread");
  if (!as_virtual) return as_thread(thread).field("eetop").bits == 0;
  const auto terminated = static_value(thread.runtime(), as_virtual->java_class(), "TERMINATED");
  return terminated && terminated->integer() == as_virtual->field("state").integer();
}

std::vector<ThreadLocalEntry> thread_locals_of(const Object& thread) {
  std::vector<ThreadLocalEntry> entries;
  for (const std::string_view field : {"threadLocals", "inheritableThreadLocals"}) {
    const std::optional<Object> map = as_thread(thread).follow(field);
    const std::optional<Object> table = map ? map->follow("table") : std::nullopt;
    if (!table) continue;
    for (std::uint32_t i = 0; i < table->length(); ++i) {
      if (const auto entry = Object::at(thread.runtime(), table->element(i).address())) {
        entries.push_back({entry->address(), entry->field("referent").address(),
                           entry->field("value").address()});
      }
    }
  }
  return entries;
}

}  // namespace vmcore
