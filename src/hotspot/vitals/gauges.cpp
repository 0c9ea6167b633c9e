#include "hotspot/code/code_cache.hpp"
#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

/// A flag that sets no limit is near the largest number.
std::optional<std::uint64_t> as_byte_limit(std::optional<std::int64_t> flag) {
  return flag && *flag > 0 ? std::optional<std::uint64_t>(*flag) : std::nullopt;
}

std::uint64_t used_code_bytes(const Vm& vm, const StructPtr& heap) {
  constexpr std::uint8_t kNeverUsed = 0xff;
  const Capability fields = vm.capability("code_usage");
  const Member low = fields.member("VirtualSpace::_low");
  const Member length = fields.member("HeapBlock::Header::_length");
  const Member is_used = fields.member("HeapBlock::Header::_used");
  const StructPtr space = heap.embedded(fields.member("CodeHeap::_memory"));
  const AddressRange range{space.pointer(low), space.pointer(fields.member("VirtualSpace::_high"))};
  const Address segment_map = heap.embedded(fields.member("CodeHeap::_segmap")).pointer(low);
  const auto shift = heap.integer(fields.member("CodeHeap::_log2_segment_size")) & 15;
  const std::uint64_t segments = range.size() >> shift;
  std::uint64_t used = 0;
  for (std::uint64_t at = 0;
       at < segments && vm.memory().read<std::uint8_t>(segment_map + at) != kNeverUsed;) {
    const StructPtr block = vm.at(range.begin + (at << shift));
    const auto size = static_cast<std::uint64_t>(block.integer(length));
    // The newest block may not have its header yet.
    if (size == 0 || size > segments - at) break;
    if (block.integer(is_used) != 0) used += size;
    at += size;
  }
  return used << shift;
}

Gauge code_cache_gauge(const Vm& vm) {
  const Flags& flags = vm.vm_flags();
  std::uint64_t used = 0;
  for (const StructPtr& heap : code_heaps(vm)) used += used_code_bytes(vm, heap);
  Gauge gauge{MemoryPool::code_cache, used, as_byte_limit(flags.integer("ReservedCodeCacheSize"))};
  // -Xint turns off both. A full cache turns off only the first.
  gauge.has_given_up =
      !flags.is_on("UseCompiler") && flags.is_on("UseLoopCounter") && gauge.is_filled_to(0.5);
  return gauge;
}

/// A static long or AtomicLong of java.nio.Bits, whose names have changed case.
std::optional<std::int64_t> static_of_bits(const Vm& vm, const JavaClass& bits,
                                           std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const std::optional<Value> value = static_value(vm, bits, name);
    if (!value) continue;
    if (value->kind != JavaKind::reference) return value->integer();
    const std::optional<Object> atomic = Object::at(vm, value->address());
    return atomic ? atomic->field("value").integer() : 0;
  }
  return std::nullopt;
}

Gauge direct_memory_gauge(const Vm& vm) {
  Gauge gauge{MemoryPool::direct_memory, 0};
  const JavaClass* bits = vm.classes().boot_class("java.nio.Bits");
  if (bits != nullptr && bits->statics_base)
    gauge.used_bytes = static_of_bits(vm, *bits, {"TOTAL_CAPACITY", "totalCapacity"});
  gauge.limit_bytes = as_byte_limit(vm.vm_flags().integer("MaxDirectMemorySize"));
  if (!gauge.limit_bytes && gauge.used_bytes.value_or(0) != 0)
    gauge.limit_bytes = as_byte_limit(static_of_bits(vm, *bits, {"MAX_MEMORY", "maxMemory"}));
  return gauge;
}

}  // namespace

std::vector<Gauge> VmVitals::gauges(Findings& findings) const {
  std::vector<Gauge> gauges;
  findings.attempt("the use of metaspace", [&] {
    // The limits apply to what is committed, which each collection notes.
    const auto add = [&](MemoryPool pool, std::string_view committed, std::string_view limit) {
      gauges.push_back(
          {pool, as_byte_limit(counter(committed)), as_byte_limit(vm_.vm_flags().integer(limit))});
    };
    add(MemoryPool::metaspace, "sun.gc.metaspace.capacity", "MaxMetaspaceSize");
    add(MemoryPool::class_space, "sun.gc.compressedclassspace.capacity",
        "CompressedClassSpaceSize");
  });
  findings.attempt("the use of the code cache", [&] { gauges.push_back(code_cache_gauge(vm_)); });
  findings.attempt("the use of direct memory", [&] { gauges.push_back(direct_memory_gauge(vm_)); });
  return gauges;
}

}  // namespace vmcore::hotspot
