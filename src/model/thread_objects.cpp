#include "model/thread_objects.hpp"

#include "vmcore/base/limits.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore {
namespace {

Object as_thread(const Object& object) {
  if (const std::optional<Object> thread = object.as("java.lang.Thread")) return *thread;
  throw CorruptData(object.address(), fmt::format("{} is a {}, not a Thread", object.address(),
                                                  object.java_class().name));
}

// By the names of VirtualThread's constants, whose values differ between updates. Any other state
// is on its way between these, and counts as runnable.
constexpr std::array<std::pair<std::string_view, std::optional<ThreadState>>, 9> kVirtualStates{{
    {"NEW", std::nullopt},
    {"TERMINATED", std::nullopt},
    {"PARKED", kParked},
    {"PINNED", kParked},
    {"TIMED_PARKED", kTimedParked},
    {"TIMED_PINNED", kTimedParked},
    {"BLOCKED", kBlocked},
    {"WAIT", kWaiting},
    {"TIMED_WAIT", kTimedWaiting},
}};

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
  if (!as_virtual) {
    // Each points to the VM's own record of the thread, while there is one.
    const Object platform = as_thread(thread);
    for (const std::string_view name : {"eetop", "isolateThread"}) {
      if (platform.has_field(name)) return platform.field(name).bits == 0;
    }
    return platform.field("threadRef").bits == 0;
  }
  const auto terminated = static_value(thread.runtime(), as_virtual->java_class(), "TERMINATED");
  return terminated && terminated->integer() == as_virtual->field("state").integer();
}

std::optional<LockWait> parked_for(const std::optional<Object>& blocker) {
  if (!blocker) return std::nullopt;
  LockWait wait{WaitKind::park, blocker->address(), {&blocker->java_class()}};
  const std::optional<Object> ownable =
      blocker->as("java.util.concurrent.locks.AbstractOwnableSynchronizer");
  if (const std::optional<Object> owner =
          ownable ? ownable->follow("exclusiveOwnerThread") : std::nullopt) {
    wait.owner_id = id_of_thread(*owner);
    wait.owner_name = name_of_thread(*owner);
  }
  return wait;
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

VirtualThreadStates::VirtualThreadStates(const Runtime& runtime) {
  const JavaClass* owner = runtime.classes().boot_class("java.lang.VirtualThread");
  if (owner == nullptr || !owner->statics_base) return;
  for (const auto& [constant, state] : kVirtualStates) {
    if (const auto value = static_value(runtime, *owner, constant))
      states_.emplace(value->integer(), state);
  }
}

std::optional<ThreadState> VirtualThreadStates::of(const Object& thread) const {
  constexpr std::int64_t kSuspended = 256;
  const auto found = states_.find(thread.field("state").integer() & ~kSuspended);
  return found != states_.end() ? found->second : kRunnable;
}

std::vector<Address> find_virtual_threads(const Runtime& runtime, unsigned jobs,
                                          Findings& findings) {
  const JavaClass* type = runtime.classes().boot_class("java.lang.VirtualThread");
  std::vector<Address> found;
  if (type == nullptr) return found;
  const auto keep = [wanted = type->id](std::vector<Address>& addresses, const HeapObject& object) {
    if (object.class_id == wanted) addresses.push_back(object.address);
  };
  for (const std::vector<Address>& part : fold_objects(runtime.heap(), jobs, findings, found, keep))
    found.insert(found.end(), part.begin(), part.end());
  return found;
}

}  // namespace vmcore
