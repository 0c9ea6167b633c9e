#include "hotspot/class_files/original_bytecodes.hpp"

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/bytecodes.hpp"

namespace vmcore::hotspot {
namespace {

enum StandardOpcode : std::uint8_t {
  ldc = 18,
  ldc_w = 19,
  iload = 21,
  aload_0 = 42,
  lookupswitch = 171,
  void_return = 177,
  getstatic = 178,
  getfield = 180,
  putfield = 181,
  invokevirtual = 182,
  invokeinterface = 185,
  invokedynamic = 186,
  breakpoint = 202,
};

/// What each of the VM's own opcodes stands for, from the one after `breakpoint`.
constexpr std::array kStandardOpcodes{
    getfield, getfield,    getfield,      getfield,      getfield,     getfield,     getfield,
    getfield, putfield,    putfield,      putfield,      putfield,     putfield,     putfield,
    putfield, putfield,    putfield,      aload_0,       aload_0,      aload_0,      aload_0,
    iload,    iload,       iload,         invokevirtual, lookupswitch, lookupswitch, ldc,
    ldc_w,    void_return, invokevirtual, getfield,      putfield,     aload_0,      iload};

}  // namespace

OriginalBytecodes::OriginalBytecodes(const Vm& vm, const Capability& fields, const StructPtr& klass,
                                     const ConstantPool& pool)
    : vm_(vm), pool_(pool) {
  const StructPtr constants = klass.follow(fields.member("InstanceKlass::_constants"));
  const StructPtr cache = constants.follow(fields.member("ConstantPool::_cache"));
  // A class gets its cache when it is linked or archived.
  is_rewritten_ = static_cast<bool>(cache);
  if (!is_rewritten_) return;
  fields_ = table_of(fields, cache, "ResolvedFieldEntry", "_resolved_field_entries");
  methods_ = table_of(fields, cache, "ResolvedMethodEntry", "_resolved_method_entries");
  call_sites_ = table_of(fields, cache, "ResolvedIndyEntry", "_resolved_indy_entries");
  const bool is_in_pool = fields.has("ConstantPool::_reference_map");
  if (const StructPtr map =
          is_in_pool ? constants.follow(fields.member("ConstantPool::_reference_map"))
                     : cache.follow(fields.member("ConstantPoolCache::_reference_map"))) {
    constants_ = {map.address_of(fields.member("Array<u2>::_data")), 2,
                  static_cast<std::uint64_t>(map.integer(fields.member("Array<int>::_length")))};
  }
  ChainGuard guard("the list of breakpoints", Limits::kTableEntries);
  for (StructPtr each = klass.follow(fields.member("InstanceKlass::_breakpoints"));
       guard.visit(each.address()); each = each.follow(fields.member("BreakpointInfo::_next"))) {
    const auto number = [&](std::string_view key) { return each.integer(fields.member(key)); };
    breakpoints_[{number("BreakpointInfo::_name_index"), number("BreakpointInfo::_signature_index"),
                  number("BreakpointInfo::_bci")}] = number("BreakpointInfo::_orig_bytecode");
  }
}

/// Older VMs keep all kinds of entries in the cache itself.
OriginalBytecodes::IndexTable OriginalBytecodes::table_of(const Capability& fields,
                                                          const StructPtr& cache,
                                                          std::string_view entry,
                                                          std::string_view array) const {
  const auto length = [&](const StructPtr& owner, std::string_view key) {
    return static_cast<std::uint64_t>(owner.integer(fields.member(key)));
  };
  if (!fields.has(entry)) {
    return {cache.address() + fields.size_of("ConstantPoolCache") +
                fields.member("ConstantPoolCacheEntry::_indices").offset,
            fields.size_of("ConstantPoolCacheEntry"), length(cache, "ConstantPoolCache::_length")};
  }
  const StructPtr entries =
      cache.follow(fields.member(fmt::format("ConstantPoolCache::{}", array)));
  if (!entries) return {};
  return {entries.address_of(fields.member(fmt::format("Array<{}>::_data", entry))) +
              fields.member(fmt::format("{}::_cpool_index", entry)).offset,
          fields.size_of(entry), length(entries, "Array<int>::_length")};
}

std::uint16_t OriginalBytecodes::pool_index(const IndexTable& table, std::uint64_t index) const {
  if (index < table.count)
    return vm_.memory().read<std::uint16_t>(table.first + index * table.stride);
  throw CorruptData(table.first,
                    fmt::format("a bytecode refers to entry {} of a constant pool cache of {}",
                                index, table.count));
}

/// The VM's indexes are in the CPU's byte order.
void OriginalBytecodes::restore_operand(std::span<std::uint8_t> instruction,
                                        bool is_quick_ldc) const {
  const std::uint8_t opcode = instruction[0];
  if (is_quick_ldc && opcode == ldc) {
    instruction[1] = pool_index(constants_, instruction[1]);
    return;
  }
  if (!is_quick_ldc && (opcode < getstatic || opcode > invokedynamic)) return;
  std::uint16_t index = load<std::uint16_t>(&instruction[1]);
  if (is_quick_ldc) {
    index = pool_index(constants_, index);
  } else if (opcode <= putfield) {
    index = pool_.expect(pool_index(fields_, index), PoolTag::field);
  } else if (opcode <= invokeinterface) {
    index = pool_index(methods_, index);
    if (pool_.at(index).tag != PoolTag::interface_method) pool_.expect(index, PoolTag::method);
  } else {
    // Older VMs store the complement.
    const auto stored = load<std::int32_t>(&instruction[1]);
    index = pool_.expect(pool_index(call_sites_, stored < 0 ? ~stored : stored),
                         PoolTag::invoke_dynamic);
    instruction[3] = instruction[4] = 0;
  }
  instruction[1] = index >> 8;
  instruction[2] = index & UINT8_MAX;
}

std::vector<std::uint8_t> OriginalBytecodes::of(AddressRange bytecodes,
                                                const ClassMember& method) const {
  std::vector<std::uint8_t> scratch;
  const Bytes stored = vm_.memory().bytes(bytecodes.begin, bytecodes.size(), scratch);
  std::vector<std::uint8_t> code(stored.begin(), stored.end());
  for (std::size_t bci = 0, bytes = 0; bci < code.size(); bci += bytes) {
    std::uint8_t& opcode = code[bci];
    if (opcode == breakpoint) {
      const auto found =
          breakpoints_.find({method.name, method.descriptor, static_cast<std::int64_t>(bci)});
      if (found != breakpoints_.end()) opcode = found->second;
    }
    const std::size_t own = opcode - std::size_t{breakpoint + 1};
    const bool is_quick = own < kStandardOpcodes.size();
    if (is_quick) opcode = kStandardOpcodes.at(own);
    bytes = instruction_bytes(code, bci);
    if (is_rewritten_) {
      restore_operand(std::span(code).subspan(bci, bytes),
                      is_quick && (opcode == ldc || opcode == ldc_w));
    }
  }
  return code;
}

}  // namespace vmcore::hotspot
