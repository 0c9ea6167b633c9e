#include "hotspot/code/methods.hpp"

#include <algorithm>
#include <climits>

#include "hotspot/classes/metadata.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {

Methods::Methods(const Vm& vm, unsigned stream_bias)
    : vm_(vm), fields_(vm.capability("methods")), stream_bias_(stream_bias) {}

const MethodRecord& Methods::at(Address address) {
  const auto found = methods_.find(address);
  if (found != methods_.end()) return *found->second;
  return *methods_.emplace(address, std::make_shared<MethodRecord>(read(address))).first->second;
}

MethodRecord Methods::read(Address address) const {
  constexpr unsigned kStatic = 8;
  constexpr unsigned kSynchronized = 0x20;
  constexpr unsigned kNative = 0x100;
  constexpr unsigned kHasLineTable = 1;
  const StructPtr header = vm_.at(address);
  const StructPtr body = header.follow(fields_.member("Method::_constMethod"));
  const auto u2 = [&](std::string_view key) {
    return vm_.memory().read<std::uint16_t>(body.address_of(fields_.member(key)));
  };
  const auto access =
      vm_.memory().read<std::uint16_t>(header.address_of(fields_.member("Method::_access_flags")));
  const Address code = body.address() + fields_.size_of("ConstMethod");
  MethodRecord method;
  method.address = address;
  method.bytecodes = {code, code + u2("ConstMethod::_code_size")};
  method.is_native = (access & kNative) != 0;
  method.is_static = (access & kStatic) != 0;
  method.is_synchronized = (access & kSynchronized) != 0;
  method.const_method = body.address();
  method.pool = body.pointer(fields_.member("ConstMethod::_constants"));
  method.access = access;
  method.flags = u2("ConstMethod::_flags");
  method.max_locals = u2("ConstMethod::_max_locals");
  method.max_stack = u2("ConstMethod::_max_stack");
  method.parameter_slots = u2("ConstMethod::_size_of_parameters");
  if (method.is_native) method.max_locals = method.parameter_slots;
  read_names(method);
  Findings costs_no_frame;
  costs_no_frame.attempt("a descriptor", [&] { method.descriptor = read_descriptor(method); });
  if ((method.flags & kHasLineTable) != 0) {
    std::vector<std::uint8_t> scratch;
    method.lines = read_line_table(tables(method, scratch), stream_bias_);
  }
  return method;
}

std::string Methods::read_descriptor(const MethodRecord& method) const {
  return vm_.metadata().pool_symbol(
      vm_.at(method.pool),
      vm_.at(method.const_method).integer(fields_.member("ConstMethod::_signature_index")));
}

void Methods::read_names(MethodRecord& method) const {
  const Metadata& metadata = vm_.metadata();
  // A running method of a redefined class keeps its old pool, so its own pool names it.
  const StructPtr pool = vm_.at(method.pool);
  method.name = metadata.pool_symbol(
      pool, vm_.at(method.const_method).integer(fields_.member("ConstMethod::_name_index")));

  const StructPtr holder = pool.follow(fields_.member("ConstantPool::_pool_holder"));
  if (const JavaClass* known = vm_.classes().at(holder.address())) {
    method.class_name = known->name;
  } else {
    method.class_name = metadata.symbol(holder.pointer(fields_.member("Klass::_name")));
    std::ranges::replace(method.class_name, '/', '.');
    // With no class to vouch for it, the name may be any bytes of the process.
    constexpr std::size_t kLongestName = 1000;
    const std::string names = method.class_name + method.name;
    if (names.size() > kLongestName || !needs_no_escapes(names) ||
        names.find(' ') != std::string::npos)
      method.class_name.clear();
  }
  if (method.name.empty() || method.class_name.empty()) {
    throw CorruptData(method.address, fmt::format("the method at {} has no name", method.address));
  }

  const StructPtr current_pool = holder.follow(fields_.member("InstanceKlass::_constants"));
  method.redefined = current_pool.address() != pool.address();
  const bool in_pool = fields_.has("ConstantPool::_source_file_name_index");
  const std::int64_t file =
      in_pool ? pool.integer(fields_.member("ConstantPool::_source_file_name_index"))
              : holder.integer(fields_.member("InstanceKlass::_source_file_name_index"));
  if (file != 0) method.file = metadata.pool_symbol(in_pool ? pool : current_pool, file);
}

Cursor Methods::tables(const MethodRecord& method, std::vector<std::uint8_t>& scratch) const {
  constexpr std::uint64_t kMostWords = 1U << 19;
  const std::uint64_t words = checked_count(
      vm_.at(method.const_method).integer(fields_.member("ConstMethod::_constMethod_size")),
      kMostWords, method.const_method, "the size of the method");
  const AddressRange range{method.bytecodes.end, method.const_method + words * kWord};
  return Cursor(vm_.memory().bytes(range.begin, range.size(), scratch), range.begin);
}

std::vector<LocalVariable> Methods::read_parameters(const MethodRecord& method) const {
  std::vector<LocalVariable> variables;
  if (!method.is_static) {
    variables.push_back({0, 0, INT_MAX, "this", method.class_name, JavaKind::reference, false});
  }
  unsigned slot = variables.size();
  for (const std::string& descriptor : parameter_descriptors(read_descriptor(method))) {
    const JavaKind kind = kind_of_descriptor(descriptor);
    variables.push_back({slot, 0, INT_MAX, "", type_of_descriptor(descriptor), kind, false});
    slot += kind == JavaKind::int64 || kind == JavaKind::float64 ? 2 : 1;
  }
  return variables;
}

std::vector<LocalVariable> Methods::read_variables(const MethodRecord& method) const {
  const Metadata& metadata = vm_.metadata();
  const StructPtr pool = vm_.at(method.pool);
  std::vector<LocalVariable> variables = read_parameters(method);
  std::vector<std::uint8_t> scratch;
  for (const LocalVariableRecord& record :
       read_local_variable_table(tables(method, scratch), method.flags)) {
    const std::string descriptor = metadata.pool_symbol(pool, record.descriptor_index);
    variables.push_back({record.slot, record.start_bci, record.start_bci + record.length,
                         metadata.pool_symbol(pool, record.name_index),
                         type_of_descriptor(descriptor), kind_of_descriptor(descriptor)});
  }
  return variables;
}

std::vector<const LocalVariable*> Methods::variables_at(const MethodRecord& method, int bci) {
  auto found = variables_.find(method.address);
  if (found == variables_.end()) {
    found = variables_.emplace(method.address, read_variables(method)).first;
  }
  // The table's entries come after the signature's, and so replace them.
  std::vector<const LocalVariable*> by_slot(method.max_locals);
  for (const LocalVariable& each : found->second) {
    if (each.slot < by_slot.size() && each.start_bci <= bci && bci < each.end_bci) {
      by_slot[each.slot] = &each;
    }
  }
  return by_slot;
}

const std::optional<LocalSet>& Methods::reference_locals(const MethodRecord& method, int bci) {
  const auto [entry, is_new] = reference_locals_.try_emplace({method.address, bci});
  if (!is_new) return entry->second;
  LocalSet parameters;
  for (const LocalVariable& each : read_parameters(method)) {
    if (each.slot < parameters.size()) parameters[each.slot] = each.kind == JavaKind::reference;
  }
  if (method.is_native) return entry->second = parameters;
  std::vector<std::uint8_t> scratch;
  const std::vector<ExceptionHandler> handlers =
      read_exception_table(tables(method, scratch), method.flags);
  const AddressRange code = method.bytecodes;
  return entry->second = find_reference_locals(
             Cursor(vm_.memory().bytes(code.begin, code.size(), scratch), code.begin), handlers,
             parameters, bci);
}

}  // namespace vmcore::hotspot
