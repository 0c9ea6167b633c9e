#include "hotspot/threads/thread_objects.hpp"

#include <array>

namespace vmcore::hotspot {
namespace {

constexpr std::string_view kThread = "java.lang.Thread";
constexpr std::string_view kOwnable = "java.util.concurrent.locks.AbstractOwnableSynchronizer";
constexpr ThreadState kRunnable{"RUNNABLE"};
constexpr ThreadState kBlocked{"BLOCKED", "on object monitor"};
constexpr ThreadState kWaiting{"WAITING", "on object monitor"};
constexpr ThreadState kTimedWaiting{"TIMED_WAITING", "on object monitor"};
constexpr ThreadState kParked{"WAITING", "parking"};
constexpr ThreadState kTimedParked{"TIMED_WAITING", "parking"};

// JVMTI's thread state bits.
constexpr std::array<std::pair<std::int64_t, ThreadState>, 9> kPlatformStates{{
    {0, {"NEW"}},
    {2, {"TERMINATED"}},
    {5, kRunnable},
    {0xe1, {"TIMED_WAITING", "sleeping"}},
    {0x191, kWaiting},
    {0x1a1, kTimedWaiting},
    {0x291, kParked},
    {0x2a1, kTimedParked},
    {0x401, kBlocked},
}};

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

const JavaField* boot_field(const Runtime& runtime, std::string_view class_name,
                            std::string_view name) {
  const JavaClass* owner = runtime.classes().boot_class(class_name);
  const JavaField* field = owner != nullptr ? find_instance_field(runtime, *owner, name) : nullptr;
  if (field == nullptr) {
    throw CorruptData(Address(),
                      fmt::format("class {} is missing or has no field {}", class_name, name));
  }
  return field;
}

}  // namespace

ThreadObjects::ThreadObjects(const Runtime& runtime)
    : runtime_(runtime),
      strings_(runtime),
      virtual_class_(runtime.classes().boot_class("java.lang.VirtualThread")),
      name_(boot_field(runtime, kThread, "name")),
      id_(boot_field(runtime, kThread, "tid")),
      park_blocker_(boot_field(runtime, kThread, "parkBlocker")),
      holder_(find_instance_field(runtime, *runtime.classes().boot_class(kThread), "holder")) {
  const std::string_view owner = holder_ != nullptr ? "java.lang.Thread$FieldHolder" : kThread;
  status_ = boot_field(runtime, owner, "threadStatus");
  priority_ = boot_field(runtime, owner, "priority");
  daemon_ = boot_field(runtime, owner, "daemon");
  if (virtual_class_ == nullptr || !virtual_class_->statics_base) return;
  for (const auto& [constant, state] : kVirtualStates) {
    if (const auto value = static_value(runtime, *virtual_class_, constant)) {
      virtual_states_.emplace(value->integer(), state);
    }
  }
}

std::string ThreadObjects::name(const Object& thread) const {
  const std::optional<Object> text = Object::at(runtime_, thread.field(*name_).address());
  return text ? strings_.text(*text, Limits::kValueCharacters) : "";
}

void ThreadObjects::read_status(const Object& thread, JavaThread& into) const {
  const std::optional<Object> holder =
      holder_ != nullptr ? Object::at(runtime_, thread.field(*holder_).address()) : thread;
  // An attaching thread runs its own constructor.
  if (!holder) return;
  into.priority = static_cast<int>(holder->field(*priority_).integer());
  into.daemon = holder->field(*daemon_).integer() != 0;
  const std::int64_t status = holder->field(*status_).integer();
  for (const auto& [bits, state] : kPlatformStates) {
    if (bits != status) continue;
    into.state = state.name;
    into.state_detail = state.detail;
    return;
  }
  throw CorruptData(holder->address(), fmt::format("{:#x} is no thread status", status));
}

std::optional<LockWait> ThreadObjects::park_blocker(const Object& thread) const {
  const std::optional<Object> blocker =
      Object::at(runtime_, thread.field(*park_blocker_).address());
  if (!blocker) return std::nullopt;
  LockWait wait{WaitKind::park, blocker->address(), {&blocker->java_class()}};
  for (const JavaClass* each = wait.type.java_class; each != nullptr; each = each->super) {
    if (each->name != kOwnable) continue;
    const JavaField* field = find_instance_field(runtime_, *each, "exclusiveOwnerThread");
    if (field == nullptr) break;
    if (const auto owner = Object::at(runtime_, blocker->field(*field).address())) {
      wait.owner_id = id(*owner);
      wait.owner_name = name(*owner);
    }
  }
  return wait;
}

std::optional<ThreadState> ThreadObjects::virtual_state(const Object& thread) const {
  constexpr std::int64_t kSuspended = 256;
  const auto found = virtual_states_.find(thread.field("state").integer() & ~kSuspended);
  return found != virtual_states_.end() ? found->second : kRunnable;
}

}  // namespace vmcore::hotspot
