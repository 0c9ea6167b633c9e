#include "hotspot/threads/monitors.hpp"

#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {

Monitors::Monitors(const Vm& vm)
    : vm_(vm), fields_(vm.capability("locks")), lock_stacks_(vm), references_(vm) {}

void Monitors::add_owner(const ThreadRecord& thread, std::int64_t id) {
  by_stack_end_.emplace(thread.stack.end, Owner{thread.stack, id});
  by_thread_.emplace(thread.thread.address(), id);
  if (!lock_stacks_.exist()) return;

  const StackReferences references = references_.of_thread(thread.thread);
  for (const Address slot : lock_stacks_.slots_of(thread)) {
    by_lightly_locked_object_.emplace(references.from_wide(vm_.memory().read<std::uint64_t>(slot)),
                                      id);
  }
}

std::optional<LockWait> Monitors::awaited_by(const ThreadRecord& thread, bool is_blocked) const {
  if (const StructPtr monitor =
          thread.thread.follow(fields_.member("JavaThread::_current_waiting_monitor"))) {
    return describe(is_blocked ? WaitKind::monitor_reenter : WaitKind::object_wait, monitor);
  }
  if (const StructPtr monitor =
          thread.thread.follow(fields_.member("JavaThread::_current_pending_monitor"))) {
    return describe(WaitKind::monitor_enter, monitor);
  }
  return std::nullopt;
}

std::optional<LockWait> Monitors::awaited_by_unmounted(const Object& virtual_thread,
                                                       bool is_blocked) const {
  if (!fields_.has("ObjectWaiter::_monitor") || !virtual_thread.has_field("objectWaiter"))
    return {};
  const StructPtr waiter = vm_.at(virtual_thread.field("objectWaiter").address());
  if (!waiter) return std::nullopt;
  const StructPtr monitor = waiter.follow(fields_.member("ObjectWaiter::_monitor"));
  const LockWait wait =
      describe(is_blocked ? WaitKind::monitor_enter : WaitKind::object_wait, monitor);
  return wait.type.java_class != nullptr ? std::optional(wait) : std::nullopt;
}

LockWait Monitors::describe(WaitKind kind, const StructPtr& monitor) const {
  Address slot = monitor.address_of(fields_.member("ObjectMonitor::_object"));
  // The VMs that list their monitors refer to each one's object through a weak handle.
  if (fields_.has("ObjectSynchronizer::_in_use_list")) slot = vm_.memory().pointer(slot);
  const Address object = slot ? vm_.references().in_root_slot(slot) : Address();
  return {kind, object, references_.type_of(object), monitor.address(), owner_id(monitor, object)};
}

std::int64_t Monitors::owner_id(const StructPtr& monitor, Address object) const {
  const std::int64_t owner = monitor.integer(fields_.member("ObjectMonitor::_owner"));
  const auto is = [&](std::string_view key) {
    return fields_.has(key) && owner == fields_.constant(key);
  };
  // A waiter inflated the lock, and its holder has not noticed yet.
  if (is("ObjectMonitor::ANONYMOUS_OWNER")) {
    const auto found = by_lightly_locked_object_.find(object);
    if (found != by_lightly_locked_object_.end()) return found->second;
    const std::optional<Member> locker = fields_.optional_member("ObjectMonitor::_stack_locker");
    return locker ? owner_of_stack(monitor.pointer(*locker)) : 0;
  }
  if (fields_.has("JavaThread::_monitor_owner_id")) {
    return is("ObjectMonitor::DEFLATER_MARKER") ? 0 : owner;
  }
  const auto found = by_thread_.find(Address(owner));
  return found != by_thread_.end() ? found->second : owner_of_stack(Address(owner));
}

std::int64_t Monitors::id_of_thread(Address thread) const {
  const auto found = by_thread_.find(thread);
  return found != by_thread_.end() ? found->second : 0;
}

std::int64_t Monitors::owner_of_stack(Address address) const {
  const auto found = by_stack_end_.upper_bound(address);
  return found != by_stack_end_.end() && found->second.stack.contains(address) ? found->second.id
                                                                               : 0;
}

}  // namespace vmcore::hotspot
