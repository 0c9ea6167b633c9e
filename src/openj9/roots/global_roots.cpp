#include "openj9/roots/global_roots.hpp"

#include "openj9/limits.hpp"
#include "openj9/objects.hpp"
#include "openj9/pool.hpp"
#include "openj9/threads/monitors.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

class GlobalRoots {
 public:
  GlobalRoots(const Vm& vm, std::vector<Root>& roots)
      : vm_(vm), fields_(vm.capability("global_roots")), roots_(roots) {}

  void add_jni(std::string_view pool, Strength strength) {
    for_each_in_pool(vm_, vm_.java_vm().follow(fields_.member(pool)), [&](const StructPtr& entry) {
      add(RootKind::jni_global, entry.address(), "", strength);
    });
  }

  void add_finalizer_queues() {
    const StructPtr manager =
        vm_.gc_extensions().follow(fields_.member("MM_GCExtensions::finalizeListManager"));
    if (!manager) return;
    for (const char* key : {"GC_FinalizeListManager::_systemFinalizableObjects",
                            "GC_FinalizeListManager::_defaultFinalizableObjects"})
      add_chain(manager.address_of(fields_.member(key)), "finalizer queue", Strength::finalizer, 0);
    const Address references =
        manager.address_of(fields_.member("GC_FinalizeListManager::_referenceObjects"));
    if (!vm_.memory().pointer(references)) return;
    add_chain(references, "References to enqueue", Strength::strong,
              vm_.gc_extensions()
                  .follow(fields_.member("MM_GCExtensions::accessBarrier"))
                  .integer(fields_.member("MM_ObjectAccessBarrier::_referenceLinkOffset")));
  }

  void add_unfinalized() {
    ChainGuard guard("the lists of objects with a finalizer", Limits::kRegions);
    for (StructPtr list =
             vm_.gc_extensions().follow(fields_.member("MM_GCExtensions::unfinalizedObjectLists"));
         guard.visit(list.address());
         list = list.follow(fields_.member("MM_UnfinalizedObjectList::_nextList"))) {
      add_chain(list.address_of(fields_.member("MM_UnfinalizedObjectList::_head")),
                "objects with a finalizer", Strength::finalizer, 0);
    }
  }

  void add_interned_strings() {
    const StructPtr extensions = vm_.gc_extensions();
    const StructPtr strings = extensions.follow(fields_.member("MM_GCExtensions::stringTable"));
    if (!strings) return;
    const bool is_weak =
        extensions.integer(fields_.member("MM_GCExtensions::collectStringConstants")) != 0;
    const std::uint64_t count =
        checked_count(strings.integer(fields_.member("MM_StringTable::_tableCount")),
                      Limits::kTableEntries, strings.address(), "the number of String tables");
    for (std::uint64_t i = 0; i < count; ++i) {
      const StructPtr table =
          strings.follow(fields_.member("MM_StringTable::_table")).follow_element(i);
      for_each_in_pool(vm_, table.follow(fields_.member("J9HashTable::listNodePool")),
                       [&](const StructPtr& node) {
                         add(RootKind::vm, node.address(), "String table",
                             is_weak ? Strength::weak : Strength::strong);
                       });
    }
  }

  void add_monitored() {
    Monitors(vm_).for_each([&](const StructPtr& /*monitor*/, Address slot) {
      add(RootKind::vm, slot, "monitor table", Strength::weak);
    });
  }

 private:
  void add(RootKind kind, Address slot, const char* owner, Strength strength) {
    if (const Address object = vm_.objects().in_root(slot))
      roots_.push_back(
          {.kind = kind, .object = object, .slot = slot, .owner = owner, .strength = strength});
  }

  /// Such objects are linked by a hidden field: at `link`, or if that is zero where their class
  /// says.
  void add_chain(Address head, const char* owner, Strength strength, std::uint64_t link) {
    const Objects& objects = vm_.objects();
    const Member own_link = fields_.member("J9Class::finalizeLinkOffset");
    ChainGuard guard(owner, J9Limits::kChainedObjects);
    Address slot = head;
    for (Address object = objects.in_root(head); guard.visit(object);
         object = objects.in_heap_slot(slot)) {
      roots_.push_back({.object = object, .slot = slot, .owner = owner, .strength = strength});
      const JavaClass& type = *objects.header_of(object).java_class;
      const std::uint64_t offset = link != 0 ? link : vm_.at(type.address).integer(own_link);
      if (offset == 0 || offset >= type.fixed_bytes)
        throw CorruptData(object,
                          fmt::format("the {} at {} is among the {}", type.name, object, owner));
      slot = object + offset;
    }
  }

  const Vm& vm_;
  Capability fields_;
  std::vector<Root>& roots_;
};

}  // namespace

void add_global_roots(const Vm& vm, std::vector<Root>& roots, Findings& findings) {
  GlobalRoots found(vm, roots);
  findings.attempt("the JNI global references",
                   [&] { found.add_jni("J9JavaVM::jniGlobalReferences", Strength::strong); });
  findings.attempt("the weak JNI global references",
                   [&] { found.add_jni("J9JavaVM::jniWeakGlobalReferences", Strength::weak); });
  findings.attempt("the finalizer queue", [&] { found.add_finalizer_queues(); });
  // A collection takes these apart, and drops what has died.
  if (vm.gc().gc_state()) return;
  findings.attempt("the objects with a finalizer", [&] { found.add_unfinalized(); });
  findings.attempt("the String table", [&] { found.add_interned_strings(); });
  findings.attempt("the monitor table", [&] { found.add_monitored(); });
}

}  // namespace vmcore::openj9
