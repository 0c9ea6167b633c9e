#include "hotspot/gc/mark_words.hpp"

#include <algorithm>

#include "hotspot/frames/stack_references.hpp"
#include "hotspot/gc/allocations.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vm/flags.hpp"
#include "hotspot/vm/virtual_threads.hpp"
#include "vmcore/memory/memory_window.hpp"
#include "vmcore/memory/user_addresses.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

enum MarkTag : std::uint64_t { kThinLocked = 0, kUnlocked = 1, kInflated = 2, kTagMask = 3 };
constexpr std::uint64_t kBiasedPattern = 5;
constexpr std::uint64_t kAgeBits = 0x78;
constexpr std::int64_t kLightweightLocking = 2;

}  // namespace

MarkWords::MarkWords(const Vm& vm) : vm_(vm) {
  const Capability fields = vm.capability("mark_words");
  const Flags& flags = vm.vm_flags();
  const HeaderFormat& format = vm.objects().format();
  const std::uint64_t class_bits =
      format.class_pointer == ClassPointer::in_mark ? ~0ULL << format.mark_class_shift : 0;
  unused_bits_ =
      ~(kTagMask | kAgeBits | class_bits | fields.constant("markWord::hash_mask_in_place"));
  constexpr std::uint64_t kSelfForwarded = 4;
  if (vm.is_in_gc_pause() && flags.integer("UseCompactObjectHeaders"))
    self_forwarded_bit_ = kSelfForwarded;
  // An archived object keeps the pattern of the VM that wrote the archive.
  may_be_biased_ = flags.integer("UseBiasedLocking").has_value();
  const LockStacks lock_stacks(vm);
  locks_are_pointers_ =
      !lock_stacks.exist() ||
      flags.integer("LockingMode").value_or(kLightweightLocking) != kLightweightLocking;
  // The table came with compact headers, so a VM that has those but not this flag always uses it.
  monitors_are_pointers_ = flags.integer("UseObjectMonitorTable")
                               .value_or(flags.integer("UseCompactObjectHeaders").has_value()) == 0;
  monitor_object_ = fields.member("ObjectMonitor::_object");

  for (const ThreadRecord& busy : busy_threads(vm)) {
    // A thread that takes a lightweight lock has the object in a register, unless a barrier
    // recolors it.
    if (locks_are_pointers_ || busy.os_thread == nullptr || vm.references().has_barrier()) {
      locks_may_be_changing_ = true;
    } else {
      for (const Address word : register_and_frame_words(vm, busy)) in_use_.insert(word);
    }
  }
  for (const ThreadRecord& record : vm.thread_list()) stacks_.push_back(record.stack);
  std::ranges::sort(stacks_, {}, &AddressRange::end);
  if (!locks_are_pointers_) read_lock_stacks(lock_stacks);
}

void MarkWords::read_lock_stacks(const LockStacks& lock_stacks) {
  // An unmounted virtual thread keeps its locks in the heap, where they are not looked for.
  locks_may_be_changing_ |= may_have_virtual_threads(vm_);
  const StackReferences of_any_thread(vm_);
  for (const ThreadRecord& record : vm_.thread_list()) {
    locks_may_be_changing_ |= !vm_.findings().attempt("a thread's locks", [&] {
      const StackReferences references = of_any_thread.of_thread(record.thread);
      for (const Address slot : lock_stacks.slots_of(record))
        on_lock_stacks_.insert(references.from_wide(vm_.memory().read<std::uint64_t>(slot)));
    });
  }
}

bool MarkWords::is_monitor_of(Address monitor, Address object) const {
  const Address field = monitor + monitor_object_.offset;
  const Presence presence = vm_.memory().presence(field);
  if (presence == Presence::not_dumped || presence == Presence::cut_off) return true;
  // The field is the object, or a handle to it.
  const Address stored = vm_.memory().try_read<Address>(field).value_or(Address());
  const auto is_object = [&](Address pointer) {
    return pointer == object || vm_.references().from_wide(pointer.value()) == object;
  };
  return is_object(stored) || is_object(vm_.memory().try_read<Address>(stored).value_or(Address()));
}

std::string_view MarkWords::objection_to_thin_lock(Address object, std::uint64_t mark) const {
  if (!locks_are_pointers_) {
    if ((mark & unused_bits_) != 0) return "has bits set that no state uses";
    return on_lock_stacks_.contains(object) ? "" : "says that it is locked, but no thread holds it";
  }
  const auto stack = std::ranges::upper_bound(stacks_, Address(mark), {}, &AddressRange::end);
  return stack != stacks_.end() && stack->contains(Address(mark))
             ? ""
             : "says that it is locked, but points into no thread's stack";
}

/// A collector marks an object in place, forwards it to itself, or links it into a list.
std::string_view MarkWords::objection_in_pause(std::uint64_t mark) const {
  const bool is_marked = (mark & unused_bits_) == 0;
  const bool is_cms_list = vm_.vm_flags().is_on("UseConcMarkSweepGC") &&
                           (vm_.reference_bytes() == 4 ? static_cast<std::uint32_t>(mark) < kWord
                                                       : fits_user_address(mark));
  return is_marked || is_cms_list || vm_.is_in_heap(Address(mark))
             ? ""
             : "is a forwarding pointer, but points outside the heap";
}

std::string_view MarkWords::objection(Address object, std::uint64_t mark) const {
  switch (mark & kTagMask) {
    case kThinLocked:
      return objection_to_thin_lock(object, mark);
    case kUnlocked:
      // A thread that has ended leaves its bias behind, so any address will do.
      if (may_be_biased_ && (mark & 7) == kBiasedPattern && fits_user_address(mark)) return "";
      break;
    case kInflated:
      if (!monitors_are_pointers_) break;
      return is_monitor_of(Address(mark & ~kTagMask), object)
                 ? ""
                 : "is inflated, but leads to no ObjectMonitor of this object";
    default:
      if (vm_.is_in_gc_pause()) return objection_in_pause(mark);
      return "is a forwarding pointer, but no collection is running";
  }
  return (mark & unused_bits_) != 0 ? "has bits set that no state uses" : "";
}

void MarkWords::check(std::span<const HeapObject> objects, Findings& findings) const {
  // By then a collector has seen every live object, and put their marks aside.
  if (is_compacting(vm_.pause()) || vm_.is_heap_in_doubt()) return;
  MemoryWindow memory(vm_.memory());
  const std::uint64_t telling_bits = unused_bits_ | kTagMask;
  for (const HeapObject& object : objects) {
    const std::uint8_t* header = memory.find(object.address, kWord);
    const auto mark =
        header != nullptr ? load<std::uint64_t>(header) & ~self_forwarded_bit_ : kUnlocked;
    if ((mark & telling_bits) == kUnlocked) [[likely]]
      continue;
    const std::string_view wrong = objection(object.address, mark);
    if (wrong.empty()) continue;
    Finding finding{FindingKind::bad_mark_word, Severity::corrupt, object.address,
                    fmt::format("the mark word of the {} at {} is {:#x}, which {}",
                                vm_.classes()[object.class_id].name, object.address, mark, wrong)};
    // A zero marks a lock being inflated, and a lightweight lock is taken before it is listed.
    const bool could_be_passing =
        locks_are_pointers_ ? mark == 0 : (mark & telling_bits) == kThinLocked;
    if (could_be_passing && (locks_may_be_changing_ || in_use_.contains(object.address))) {
      if (!locks_are_pointers_ && mark != 0) continue;
      BenignCause{FindingKind::lock_in_progress, "while a thread is taking a lock"}.apply(finding);
    }
    findings.add(std::move(finding));
  }
}

}  // namespace vmcore::hotspot
