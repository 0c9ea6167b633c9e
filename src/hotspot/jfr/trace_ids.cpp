#include "hotspot/jfr/trace_ids.hpp"

#include <set>

#include "hotspot/classes/metadata.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/java_string.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hotspot {
namespace {

/// A class's id has flags below it, and a method's has the method's number there.
constexpr unsigned kTraceIdShift = 16;

/// The offset at which nearly every one of the structures holds a number of its own. Ids count up
/// from one, so of several such offsets it is the one with the smallest numbers.
std::uint64_t find_trace_id(const AddressSpace& memory, std::span<const Address> structures,
                            std::uint64_t size, unsigned shift, std::string_view what) {
  constexpr std::size_t kSamples = 512;
  constexpr std::uint64_t kLargestId = 1U << 30;
  constexpr std::uint64_t kLargestStructure = 1U << 14;
  structures = structures.first(std::min(structures.size(), kSamples));
  std::optional<std::uint64_t> best;
  std::uint64_t smallest = kLargestId;
  for (std::uint64_t offset = 0; offset < std::min(size, kLargestStructure); offset += kWord) {
    std::set<std::uint64_t> ids;
    for (const Address structure : structures) {
      const std::uint64_t id =
          memory.try_read<std::uint64_t>(structure + offset).value_or(0) >> shift;
      if (id != 0 && id < kLargestId) ids.insert(id);
    }
    if (ids.size() * 10 <= structures.size() * 9) continue;
    const std::uint64_t median = *std::next(ids.begin(), std::ssize(ids) / 2);
    if (median < smallest) best = offset;
    smallest = std::min(smallest, median);
  }
  if (best) return *best;
  throw InputError(FindingKind::missing_field,
                   fmt::format("the JFR trace ids of {} were not found at any known offset", what));
}

}  // namespace

TracedClasses::TracedClasses(const Vm& vm)
    : vm_(vm), fields_(vm.capability("jfr")), method_fields_(vm.capability("methods")) {
  std::vector<Address> loaded;
  for (const JavaClass& each : vm.classes()) {
    if (each.loaded) loaded.push_back(each.address);
  }
  id_offset_ =
      find_trace_id(vm.memory(), loaded, fields_.size_of("Klass"), kTraceIdShift, "classes");
  for (const JavaClass& each : vm.classes()) {
    if (each.loaded) classes_.emplace(id_of(each), &each);
  }
}

std::uint64_t TracedClasses::id_of(const JavaClass& java_class) const {
  return vm_.memory().try_read<std::uint64_t>(java_class.address + id_offset_).value_or(0) >>
         kTraceIdShift;
}

std::optional<FlightRecorder::Class> TracedClasses::java_class(std::uint64_t id) const {
  const auto found = classes_.find(id);
  if (found == classes_.end()) return std::nullopt;
  FlightRecorder::Class result{.name = found->second->name, .hidden = found->second->hidden};
  const std::optional<Object> loader = Object::at(vm_, found->second->loader);
  result.loader_name = loader ? "" : "bootstrap";
  if (!loader) return result;
  result.loader_class = id_of(loader->java_class());
  if (const auto name = Object::at(vm_, loader_field(*loader, "name")))
    result.loader_name = StringReader(vm_).text(*name, Limits::kNameBytes);
  return result;
}

const std::unordered_map<std::uint16_t, Address>& TracedClasses::methods_of(
    const JavaClass& holder) {
  const auto [found, is_new] = methods_.try_emplace(holder.id);
  if (!is_new) return found->second;
  const StructPtr list = vm_.at(holder.address).follow(fields_.member("InstanceKlass::_methods"));
  const std::uint64_t count = checked_count(vm_.memory().read<std::int32_t>(list.address()), 0xffff,
                                            list.address(), "the number of methods");
  const StructPtr elements = list.embedded(fields_.member("Array<Method*>::_data"));
  const Member body = fields_.member("Method::_constMethod");
  const Member number = fields_.member("ConstMethod::_method_idnum");
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr method = elements.follow_element(i);
    found->second.emplace(method.follow(body).integer(number), method.address());
  }
  return found->second;
}

std::optional<FlightRecorder::Method> TracedClasses::method(std::uint64_t id) {
  const auto holder = classes_.find(id >> kTraceIdShift);
  if (holder == classes_.end() || holder->second->is_array) return std::nullopt;
  const auto& methods = methods_of(*holder->second);
  const auto found = methods.find(static_cast<std::uint16_t>(id));
  if (found == methods.end()) return std::nullopt;

  constexpr std::uint16_t kWrittenFlags = 0x1dff;
  const StructPtr method = vm_.at(found->second);
  const StructPtr body = method.follow(fields_.member("Method::_constMethod"));
  const auto symbol = [&](std::string_view index) {
    return vm_.metadata().pool_symbol(body.follow(method_fields_.member("ConstMethod::_constants")),
                                      body.integer(method_fields_.member(index)));
  };
  const auto flags =
      vm_.memory().read<std::uint16_t>(method.address_of(fields_.member("Method::_access_flags")));
  const std::string& name = holder->second->name;
  return FlightRecorder::Method{
      holder->first, symbol("ConstMethod::_name_index"), symbol("ConstMethod::_signature_index"),
      static_cast<std::uint16_t>(flags & kWrittenFlags),
      holder->second->hidden ||
          (name.starts_with("java.lang.invoke.") && name.ends_with("$Holder"))};
}

std::unordered_map<std::uint64_t, FlightRecorder::Thread> traced_threads(const Vm& vm) {
  Findings ignored;  // a broken stack does not matter here
  const std::vector<JavaThread> threads = vm.threads().platform_threads({}, 1, ignored);
  // Since there are virtual threads, the id is Java's own.
  const Capability fields = vm.capability("jfr");
  std::optional<std::uint64_t> offset;
  if (!fields.has("JavaThread::_vthread")) {
    std::vector<Address> records;
    records.reserve(threads.size());
    for (const JavaThread& thread : threads) records.push_back(thread.address);
    offset = find_trace_id(vm.memory(), records, fields.size_of("Thread"), 0, "threads");
  }
  std::unordered_map<std::uint64_t, FlightRecorder::Thread> by_id;
  for (const JavaThread& thread : threads) {
    const std::uint64_t id =
        offset ? vm.memory().try_read<std::uint64_t>(thread.address + *offset).value_or(0)
               : thread.id;
    by_id[id] = {thread.name, thread.id, thread.tid};
  }
  return by_id;
}

}  // namespace vmcore::hotspot
