#include "hotspot/threads/thread_objects.hpp"

#include <array>

namespace vmcore::hotspot {
namespace {

constexpr std::string_view kThread = "java.lang.Thread";

// JVMTI's thread state bits.
constexpr std::array<std::pair<std::int64_t, ThreadState>, 9> kPlatformStates{{
    {0, {"NEW"}},
    {2, {"TERMINATED"}},
    {5, kRunnable},
    {0xe1, kSleeping},
    {0x191, kWaiting},
    {0x1a1, kTimedWaiting},
    {0x291, kParked},
    {0x2a1, kTimedParked},
    {0x401, kBlocked},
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
      holder_(find_instance_field(runtime, *runtime.classes().boot_class(kThread), "holder")),
      virtual_states_(runtime) {
  const std::string_view owner = holder_ != nullptr ? "java.lang.Thread$FieldHolder" : kThread;
  status_ = boot_field(runtime, owner, "threadStatus");
  priority_ = boot_field(runtime, owner, "priority");
  daemon_ = boot_field(runtime, owner, "daemon");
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
  return parked_for(Object::at(runtime_, thread.field(*park_blocker_).address()));
}

}  // namespace vmcore::hotspot
