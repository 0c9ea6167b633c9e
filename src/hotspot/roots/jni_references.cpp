#include "hotspot/roots/jni_references.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/only_match.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/roots/handle_lists.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/model/parts/jni_reader.hpp"

namespace vmcore::hotspot {
namespace {

class HotSpotJni final : public JniReader {
 public:
  explicit HotSpotJni(const Vm& vm) : vm_(vm), memory_(vm.memory()) {}

  Address function_table() override {
    if (vm_.thread_list().size() == 0) return {};
    const Address environment = environment_of(vm_.thread_list().begin()->thread.address());
    return environment ? memory_.pointer(environment) : Address();
  }

  /// Only JVMCI's table has the field, so it is found by what it points to.
  Address environment_of(Address thread) override {
    const std::uint64_t bytes =
        std::min(vm_.capability("vm_records").size_of("JavaThread"), Limits::kStructBytes);
    OnlyMatch<Address> found;
    for (std::uint64_t at = 0; at < bytes; at += kWord) {
      if (is_function_table(memory_.try_read<Address>(thread + at).value_or(Address())))
        found.offer(thread + at);
    }
    return found.get().value_or(Address());
  }

  std::optional<JniReference> look_up(Address reference) override {
    constexpr std::uint64_t kTagBits = 3;
    const Address slot(reference.value() & ~kTagBits);
    if (!slots_) list_slots(slots_.emplace());
    std::optional<JniReference> found;
    if (const auto known = slots_->find(slot); known != slots_->end()) found = known->second;
    // The reference to an argument of a native method is its place in the Java frame.
    for (const ThreadRecord& record : vm_.thread_list()) {
      if (record.last_java_sp && AddressRange{record.last_java_sp, record.stack.end}.contains(slot))
        found = {.thread = record.thread.address(), .is_in_frame = true};
    }
    if (found) found->object = vm_.references().in_root_slot(slot);
    return found;
  }

 private:
  /// It starts with four reserved nulls, and goes on with functions.
  bool is_function_table(Address table) const {
    constexpr std::size_t kReserved = 4;
    const AddressRange libjvm = vm_.libjvm().range;
    const auto entries =
        libjvm.contains(table) ? memory_.try_read<std::array<Address, 64>>(table) : std::nullopt;
    return entries &&
           std::ranges::count(std::span(*entries).first(kReserved), Address()) == kReserved &&
           std::ranges::count(*entries, Address()) == kReserved &&
           libjvm.contains(entries->at(kReserved));
  }

  void list_slots(std::unordered_map<Address, JniReference>& slots) const {
    const HandleLists lists(vm_);
    const auto as = [&](JniReferenceKind kind, Address thread = {}) {
      return [&, kind, thread](Address slot) { slots[slot] = {kind, thread}; };
    };
    lists.jni_globals(as(JniReferenceKind::global));
    lists.jni_weak_globals(as(JniReferenceKind::weak_global));
    for (const ThreadRecord& record : vm_.thread_list()) {
      // A running thread may be changing its list.
      Findings().attempt("local references", [&] {
        lists.jni_locals(record.thread, as(JniReferenceKind::local, record.thread.address()));
      });
    }
  }

  const Vm& vm_;
  const AddressSpace& memory_;
  std::optional<std::unordered_map<Address, JniReference>> slots_;
};

}  // namespace

std::unique_ptr<JniReader> open_jni_reader(const Vm& vm) {
  return std::make_unique<HotSpotJni>(vm);
}

}  // namespace vmcore::hotspot
