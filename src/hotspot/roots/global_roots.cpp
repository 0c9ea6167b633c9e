#include <array>
#include <bit>
#include <unordered_set>

#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/roots/handle_lists.hpp"
#include "hotspot/roots/root_sets.hpp"
#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {
namespace {

class GlobalRoots {
 public:
  GlobalRoots(const Vm& vm, std::vector<Root>& roots, Findings& findings)
      : vm_(vm),
        fields_(vm.capability("global_roots")),
        lists_(vm),
        roots_(roots),
        findings_(findings) {
    for (const Root& root : roots) {
      if (root.kind == RootKind::thread) taken_.insert(root.slot);
    }
    if (fields_.has("JNIHandles::_deleted_handle"))
      deleted_ = fields_.static_pointer("JNIHandles::_deleted_handle").address();
  }

  void add_all() {
    findings_.attempt("the JNI global references", [&] {
      lists_.jni_globals(as(RootKind::jni_global, "JNI global", Strength::strong));
    });
    findings_.attempt("the JNI weak references", [&] {
      lists_.jni_weak_globals(as(RootKind::jni_global, "JNI weak global", Strength::weak));
    });
    findings_.attempt("the VM's own references", [&] {
      // The releases that keep a Thread in a storage keep all their references in storages.
      fields_.type_of("JavaThread::_threadObj") == "oop" ? guess_variables() : add_storages();
    });
  }

 private:
  SlotVisitor as(RootKind kind, const std::string& owner, Strength strength) {
    return [=, this](Address slot) {
      const Address object = vm_.references().in_root_slot(slot);
      if (object && object != deleted_ && !taken_.contains(slot))
        roots_.push_back({kind, object, slot, owner, Address(), std::nullopt, "", strength});
    };
  }

  /// Parallel keeps each space with the top that a compaction gives it. What seems to start there
  /// is a stale copy of an object that has moved.
  bool is_new_top_of_space(Address slot, Address word) const {
    const AddressSpace& memory = vm_.memory();
    const Address space = memory.try_read<Address>(slot - kWord).value_or(Address());
    const auto fields = memory.try_read<std::array<Address, 3>>(space);
    if (!fields) return false;
    const auto [vtable, bottom, end] = *fields;
    return vm_.libjvm().range.contains(vtable) && vm_.references().heap_range().contains(bottom) &&
           bottom <= word && word < end;
  }

  void guess_variables() {
    constexpr std::uint64_t kSpaceAlignment = 1U << 16;
    const AddressRange heap = vm_.references().heap_range();
    for (const auto [slot, word] : read_variables(vm_)) {
      if (!heap.contains(word) && !vm_.references().is_colored_pointer(word.value())) continue;
      const Address object = vm_.references().from_wide(word.value());
      if (object.value() % kWord != 0) continue;
      const DecodedObject decoded = vm_.objects().decode(object);
      if (!decoded) continue;
      // The bounds of spaces are in variables too, and any object may happen to start there.
      const bool holds_nothing =
          decoded.java_class->is_array ? decoded.length == 0 : decoded.java_class->super == nullptr;
      if (object.value() % kSpaceAlignment == 0 && !holds_nothing) continue;
      // So are masks such as -64, which point just below the end of a heap that ends at 4 GiB.
      if (std::has_single_bit((1ULL << 32) - word.value()) && !holds_nothing) continue;
      if (is_new_top_of_space(slot, word)) continue;
      roots_.push_back(
          {.object = object, .slot = slot, .owner = "VM Global", .conservative = true});
    }
  }

  /// The VM has an array of its storages, which it does not export. That of JNI is among them.
  void add_storages() {
    constexpr std::size_t kMostStorages = 64;
    const Address globals = fields_.static_pointer("JNIHandles::_global_handles").address();
    const Address weak = fields_.static_pointer("JNIHandles::_weak_global_handles").address();
    std::vector<Address> storages;
    for (const auto [slot, word] : read_variables(vm_)) {
      if (word != globals) continue;
      std::vector<Address> around;
      for (const std::uint64_t step : {-kWord, kWord}) {
        for (Address at = slot + step; around.size() < kMostStorages; at += step) {
          const Address storage = vm_.memory().try_read<Address>(at).value_or(Address());
          if (lists_.storage_name(storage).empty()) break;
          if (storage != weak) around.push_back(storage);
        }
      }
      if (around.size() > storages.size()) storages = std::move(around);
    }
    bool has_globals = false;
    for (const Address storage : storages) {
      const std::string name = lists_.storage_name(storage);
      has_globals = has_globals || name == "VM Global";
      const bool is_weak = name.find("Weak") != std::string::npos;
      findings_.attempt(fmt::format("the storage {}", name), [&] {
        lists_.storage(storage,
                       as(RootKind::vm, name, is_weak ? Strength::weak : Strength::strong));
      });
    }
    if (!has_globals) {
      throw InputError(FindingKind::missing_field,
                       "the VM's OopStorage set was not found, so objects that only the VM holds "
                       "count as garbage");
    }
  }

  const Vm& vm_;
  Capability fields_;
  HandleLists lists_;
  std::vector<Root>& roots_;
  Findings& findings_;
  std::unordered_set<Address> taken_;
  Address deleted_;
};

}  // namespace

void add_global_roots(const Vm& vm, std::vector<Root>& roots, Findings& findings) {
  GlobalRoots(vm, roots, findings).add_all();
}

}  // namespace vmcore::hotspot
