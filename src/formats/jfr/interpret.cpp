// Threads, classes, methods and stacks, whose fields format 0.9 names differently from later ones.
#include <algorithm>

#include "formats/jfr/decoder.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

using Names = std::initializer_list<std::string_view>;

/// The first field with one of the names that holds a T, or else T's default.
template <class T>
const T& pick(const Value::Struct& stored, Names names) {
  static const T kNothing{};
  for (const Value& field : stored.fields) {
    const T* content = std::get_if<T>(&field.content);
    if (content != nullptr && std::ranges::find(names, field.name) != names.end()) return *content;
  }
  return kNothing;
}

std::string pick_name(const Value::Struct& stored, Names names) {
  return shorten(pick<std::string>(stored, names), Limits::kNameBytes);
}

std::string pick_class_name(const Value::Struct& stored, Names names) {
  const auto& found = pick<std::shared_ptr<const Class>>(stored, names);
  return found ? found->name : "";
}

Thread as_thread(const Type& type, std::uint64_t key, const Value::Struct& stored) {
  const auto id = static_cast<std::int64_t>(key);
  if (type.name == "Thread") return {.name = pick_name(stored, {"name"}), .os_id = id};
  if (const auto& os_thread = pick<std::shared_ptr<const Thread>>(stored, {"thread"}))
    return {os_thread->name, id, os_thread->os_id};
  const std::int64_t java_id = pick<std::int64_t>(stored, {"javaThreadId"});
  return {pick_name(stored, {java_id > 0 ? "javaName" : "osName"}), java_id,
          pick<std::int64_t>(stored, {"osThreadId"}), pick<bool>(stored, {"virtual"})};
}

Class as_class(const Value::Struct& stored) {
  Class result{pick_name(stored, {"name"}), pick_name(stored, {"classLoader"})};
  std::ranges::replace(result.name, '/', '.');
  if (result.loader.empty()) result.loader = pick_class_name(stored, {"loaderClass"});
  return result;
}

FrameType frame_type(std::string_view description) {
  if (description == "Interpreted") return FrameType::interpreted;
  if (description == "JIT compiled") return FrameType::compiled;
  if (description == "Inlined") return FrameType::inlined;
  return description == "Native" ? FrameType::native_method : FrameType::unknown;
}

Stack as_stack(const Value::Struct& stored) {
  Stack stack{.truncated = pick<bool>(stored, {"truncated"})};
  const std::vector<Value>& frames = pick<Value::Array>(stored, {"frames"}).elements;
  stack.frames.reserve(frames.size());
  for (const Value& each : frames) {
    const auto* frame = std::get_if<Value::Struct>(&each.content);
    if (frame == nullptr) continue;
    stack.frames.push_back(
        {pick<std::shared_ptr<const Method>>(*frame, {"method"}),
         static_cast<std::int32_t>(pick<std::int64_t>(*frame, {"lineNumber", "line"})),
         static_cast<std::int32_t>(pick<std::int64_t>(*frame, {"bytecodeIndex", "bci"})),
         frame_type(pick<std::string>(*frame, {"type"}))});
  }
  return stack;
}

}  // namespace

bool is_interpreted(Role role, std::string_view field) {
  if (role == Role::thread) return field != "group";
  return role != Role::java_class || field != "package";
}

Value::Content interpret(const Type& type, std::uint64_t key, const Value::Struct& stored) {
  switch (type.role) {
    case Role::thread:
      return std::make_shared<const Thread>(as_thread(type, key, stored));
    case Role::java_class:
      return std::make_shared<const Class>(as_class(stored));
    case Role::method:
      return std::make_shared<const Method>(
          Method{pick_class_name(stored, {"type", "class"}), pick_name(stored, {"name"}),
                 pick_name(stored, {"descriptor", "signature"}), pick<bool>(stored, {"hidden"})});
    case Role::stack:
      return std::make_shared<const Stack>(as_stack(stored));
    default:
      const std::string loader = pick_name(stored, {"name"});
      return loader.empty() ? pick_class_name(stored, {"type"}) : loader;
  }
}

}  // namespace vmcore::jfr
