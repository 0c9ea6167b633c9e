#include "hotspot/code/call_sites.hpp"

#include <algorithm>

#include "hotspot/classes/metadata.hpp"
#include "hotspot/code/bytecodes.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

constexpr Member kLowHalf{0, 2};
constexpr Member kHighHalf{2, 2};

std::uint64_t big_endian_int(Cursor& at) {
  return __builtin_bswap32(at.read<std::uint32_t>());
}

void skip_varying_operands(std::uint8_t code, Cursor& at) {
  constexpr std::uint8_t kIinc = 132;
  constexpr std::uint8_t kTableSwitch = 170;
  constexpr std::uint8_t kWide = 196;
  if (code == kWide) return at.skip(at.read<std::uint8_t>() == kIinc ? 4 : 2);
  at.skip(align_up(at.position(), 4) - at.position() + 4);
  const std::uint64_t first = big_endian_int(at);
  at.skip(code == kTableSwitch ? 4 * ((big_endian_int(at) - first + 1) & 0xffffffff) : 8 * first);
}

}  // namespace

std::vector<Invoke> find_invokes(Cursor bytecodes) {
  constexpr std::uint8_t kInvokeVirtual = 182;
  constexpr std::uint8_t kInvokeInterface = 185;
  constexpr std::uint8_t kInvokeFinal = 227;
  std::vector<Invoke> invokes;
  while (!bytecodes.at_end()) {
    const int bci = static_cast<int>(bytecodes.position());
    const auto code = bytecodes.read<std::uint8_t>();
    const unsigned length = code < kBytecodeLengths.size() ? kBytecodeLengths[code] - '0' : 1;
    if (length == 0) {
      skip_varying_operands(code, bytecodes);
      continue;
    }
    Cursor operands = bytecodes.split(length - 1);
    if ((code >= kInvokeVirtual && code <= kInvokeInterface) || code == kInvokeFinal)
      invokes.push_back({bci, operands.read<std::uint16_t>()});
  }
  return invokes;
}

std::uint16_t CallSites::pool_index(const StructPtr& pool, std::uint16_t cache_index) const {
  const StructPtr cache = pool.follow(fields_.member("ConstantPool::_cache"));
  if (!fields_.has("ResolvedMethodEntry")) {
    return vm_.memory().read<std::uint16_t>(
        cache.address() + fields_.size_of("ConstantPoolCache") +
        cache_index * fields_.size_of("ConstantPoolCacheEntry") +
        fields_.member("ConstantPoolCacheEntry::_indices").offset);
  }
  const Address entries =
      cache.follow(fields_.member("ConstantPoolCache::_resolved_method_entries"))
          .address_of(fields_.member("Array<ResolvedMethodEntry>::_data"));
  return vm_.memory().read<std::uint16_t>(
      entries + cache_index * fields_.size_of("ResolvedMethodEntry") +
      fields_.member("ResolvedMethodEntry::_cpool_index").offset);
}

StructPtr CallSites::pool_entry(const StructPtr& pool, std::uint16_t index) const {
  return pool.embedded({fields_.size_of("ConstantPool") + index * kWord});
}

/// Older pools hold the class itself, or its name with the lowest bit set.
std::string CallSites::pool_class_name(const StructPtr& pool, std::uint16_t index) const {
  const StructPtr entry = pool_entry(pool, index);
  std::string name;
  if (fields_.has("ConstantPool::_resolved_klasses")) {
    name = vm_.metadata().pool_symbol(pool, entry.integer(kHighHalf));
  } else if (const Address stored = entry.pointer({}); (stored.value() & 1) != 0) {
    name = vm_.metadata().symbol(stored - 1);
  } else if (const JavaClass* known = vm_.classes().at(stored)) {
    return known->name;
  }
  std::ranges::replace(name, '/', '.');
  return name;
}

std::vector<CallSite> CallSites::of(const MethodRecord& method) const {
  const Metadata& metadata = vm_.metadata();
  const StructPtr pool = vm_.at(method.pool);
  std::vector<std::uint8_t> scratch;
  const AddressRange code = method.bytecodes;
  std::vector<CallSite> calls;
  for (const Invoke invoke :
       find_invokes(Cursor(vm_.memory().bytes(code.begin, code.size(), scratch), code.begin))) {
    const StructPtr reference = pool_entry(pool, pool_index(pool, invoke.cache_index));
    const StructPtr name_and_type = pool_entry(pool, reference.integer(kHighHalf));
    calls.push_back({invoke.bci, pool_class_name(pool, reference.integer(kLowHalf)),
                     metadata.pool_symbol(pool, name_and_type.integer(kLowHalf)),
                     metadata.pool_symbol(pool, name_and_type.integer(kHighHalf))});
  }
  return calls;
}

std::vector<Address> CallSites::methods_of(const JavaClass& java_class) const {
  constexpr std::uint64_t kMostMethods = 1U << 17;
  const StructPtr array =
      vm_.at(java_class.address).follow(fields_.member("InstanceKlass::_methods"));
  const StructPtr elements = array.embedded(fields_.member("Array<Method*>::_data"));
  std::vector<Address> methods(checked_count(array.integer(fields_.member("Array<int>::_length")),
                                             kMostMethods, array.address(), "the method count"));
  for (std::size_t i = 0; i < methods.size(); ++i)
    methods[i] = elements.follow_element(i).address();
  return methods;
}

Address CallSites::implementation(const JavaClass& java_class, const CallSite& call) const {
  const Member counters = fields_.member("Method::_method_counters");
  for (const Address address : methods_of(java_class)) {
    const StructPtr method = vm_.at(address);
    if (!method.pointer(counters)) continue;
    const StructPtr body = method.follow(fields_.member("Method::_constMethod"));
    const auto text = [&](std::string_view key) {
      return vm_.metadata().pool_symbol(body.follow(fields_.member("ConstMethod::_constants")),
                                        body.integer(fields_.member(key)));
    };
    if (text("ConstMethod::_name_index") == call.name &&
        text("ConstMethod::_signature_index") == call.signature)
      return method.address();
  }
  return {};
}

}  // namespace vmcore::hotspot
