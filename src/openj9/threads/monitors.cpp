#include "openj9/threads/monitors.hpp"

#include "openj9/objects.hpp"
#include "openj9/pool.hpp"
#include "openj9/threads/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {

void Monitors::for_each(const std::function<void(const StructPtr&, Address)>& visit) const {
  const StructPtr java_vm = vm_.java_vm();
  const std::uint64_t count =
      checked_count(java_vm.integer(fields_.member("J9JavaVM::monitorTableCount")),
                    Limits::kTableEntries, java_vm.address(), "the number of monitor tables");
  const StructPtr tables = java_vm.follow(fields_.member("J9JavaVM::monitorTables"));
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr pool =
        tables.follow_element(i).follow(fields_.member("J9HashTable::listNodePool"));
    for_each_in_pool(vm_, pool, [&](const StructPtr& entry) {
      if (const StructPtr monitor = entry.follow(fields_.member("J9ObjectMonitor::monitor")))
        visit(entry, monitor.address_of(fields_.member("J9ThreadAbstractMonitor::userData")));
    });
  }
}

/// A class that is rarely locked has no lock word. The VM then keeps one in a table.
std::uint64_t Monitors::lock_word_of(Address object, const JavaClass& type) {
  const Objects& objects = vm_.objects();
  const std::int64_t offset =
      type.is_array ? 0 : vm_.at(type.address).integer(fields_.member("J9Class::lockOffset"));
  if (offset > 0) return objects.first_word(object + offset).value_or(0);
  if (!by_object_) {
    by_object_.emplace();
    for_each([&](const StructPtr& monitor, Address slot) {
      by_object_->emplace(objects.in_root(slot), monitor.address());
    });
  }
  const auto found = by_object_->find(object);
  if (found == by_object_->end()) return 0;
  return objects
      .first_word(found->second + fields_.member("J9ObjectMonitor::alternateLockword").offset)
      .value_or(0);
}

Monitors::Lock Monitors::of(Address object, const JavaClass& type) {
  const std::uint64_t word = lock_word_of(object, type);
  const auto bits = [&](std::string_view key) -> std::uint64_t {
    return fields_.has(key) ? word & fields_.constant(key) : 0;
  };
  if (const std::uint64_t tag = bits("J9Object::OBJECT_HEADER_LOCK_INFLATED"); tag != 0) {
    const StructPtr monitor =
        vm_.at(Address(word - tag)).follow(fields_.member("J9ObjectMonitor::monitor"));
    const Address owner = monitor.pointer(fields_.member("J9ThreadAbstractMonitor::owner"));
    if (by_os_thread_.empty()) {
      const Member own = fields_.member("J9VMThread::osThread");
      for (const ThreadRecord& each : vm_.thread_list())
        by_os_thread_.emplace(each.thread.pointer(own), each.thread.address());
    }
    const auto found = by_os_thread_.find(owner);
    return {owner && found != by_os_thread_.end() ? found->second : Address(), monitor.address()};
  }
  // A lock that is reserved for a thread, or may soon be, names it even while nobody holds it.
  const bool is_free = bits("J9Object::OBJECT_HEADER_LOCK_LEARNING") != 0
                           ? bits("J9Object::OBJECT_HEADER_LOCK_LEARNING_RECURSION_MASK") == 0
                           : bits("J9Object::OBJECT_HEADER_LOCK_RESERVED") != 0 &&
                                 bits("J9Object::OBJECT_HEADER_LOCK_RECURSION_MASK") == 0;
  return {is_free ? Address() : Address(word - bits("J9Object::OBJECT_HEADER_LOCK_BITS_MASK"))};
}

}  // namespace vmcore::openj9
