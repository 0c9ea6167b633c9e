#include "hotspot/class_files/method_definitions.hpp"

#include <algorithm>

#include "hotspot/class_files/attribute_list.hpp"
#include "hotspot/code/method_tables.hpp"
#include "hotspot/vm/release_formats.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

std::string line_table_of(const MethodRecord& method) {
  if (method.lines.empty()) return {};
  ClassBytes out;
  out.u2(method.lines.size());
  for (const LineStart each : method.lines) out.u2(each.bci).u2(each.line);
  return out.bytes;
}

/// The VM merges a variable's descriptor and its generic signature into one record.
std::string variable_table_of(std::vector<LocalVariableRecord> variables,
                              std::uint16_t LocalVariableRecord::* type) {
  std::erase_if(variables, [&](const LocalVariableRecord& each) { return each.*type == 0; });
  if (variables.empty()) return {};
  ClassBytes out;
  out.u2(variables.size());
  for (const LocalVariableRecord& each : variables)
    out.u2(each.start_bci).u2(each.length).u2(each.name_index).u2(each.*type).u2(each.slot);
  return out.bytes;
}

/// Before JDK 20, a redefinition leaves these indexes as they were in the new class file.
std::string parameter_table_of(const std::optional<std::vector<MethodParameter>>& parameters,
                               const ConstantPool& pool) {
  if (!parameters) return {};
  ClassBytes out;
  out.u1(parameters->size());
  for (const auto [name, access] : *parameters) {
    if (name >= pool.entries().size() || (name != 0 && pool.entries()[name].tag != PoolTag::utf8))
      return {};
    out.u2(name).u2(access);
  }
  return out.bytes;
}

}  // namespace

/// The VM sorts methods by the addresses of their names, and records their first order only for an
/// archive or a debugger. Otherwise the order of allocation tells it. A block from a free list is
/// out of that order, and older, so a method's highest block counts.
MethodDefinitions::MethodDefinitions(const Vm& vm, const Capability& fields, const StructPtr& klass)
    : vm_(vm), fields_(fields), klass_(klass), methods_(vm, read_release_formats(vm).stream_bias) {
  constexpr unsigned kOverpass = 0x40;
  const auto addresses =
      vm.metadata().elements<Address>(klass.pointer(fields.member("InstanceKlass::_methods")));
  checked_count(std::ssize(addresses), Limits::kTableEntries, klass.address(), "the method count");
  const auto ordering = vm.metadata().elements<std::uint32_t>(
      klass.pointer(fields.member("InstanceKlass::_method_ordering")));
  std::vector<std::pair<std::uint64_t, const MethodRecord*>> ranked;
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const MethodRecord& method = methods_.at(addresses[i]);
    // The VM makes these to throw AbstractMethodError and its like.
    if ((method.flags & kOverpass) != 0) continue;
    ranked.emplace_back(ordering.size() == addresses.size()
                            ? ordering[i]
                            : std::max(method.address, method.const_method).value(),
                        &method);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  for (const auto& [rank, method] : ranked) records_.push_back(method);
}

std::uint16_t MethodDefinitions::access_of(const MethodRecord& method) {
  constexpr std::uint16_t kOfClassFile = 0x1dff;
  return method.access & kOfClassFile;
}

std::string MethodDefinitions::code_attribute(const MethodRecord& method, Bytes code,
                                              ConstantPool& pool) const {
  if (code.empty()) return {};
  std::vector<std::uint8_t> scratch;
  const Cursor tables = methods_.tables(method, scratch);
  ClassBytes out;
  out.u2(method.max_stack).u2(method.max_locals).u4(code.size()).raw(as_text(code));
  const std::vector<ExceptionHandler> handlers = read_exception_table(tables, method.flags);
  out.u2(handlers.size());
  for (const ExceptionHandler& each : handlers)
    out.u2(each.start_bci).u2(each.end_bci).u2(each.handler_bci).u2(each.class_index);
  AttributeList attributes(vm_, pool);
  attributes.add("LineNumberTable", line_table_of(method));
  const auto variables = read_local_variable_table(tables, method.flags);
  attributes.add("LocalVariableTable",
                 variable_table_of(variables, &LocalVariableRecord::descriptor_index));
  attributes.add("LocalVariableTypeTable",
                 variable_table_of(variables, &LocalVariableRecord::signature_index));
  attributes.add_stored(
      "StackMapTable",
      vm_.at(method.const_method).pointer(fields_.member("ConstMethod::_stackmap_data")));
  return out.raw(encode(attributes.take())).bytes;
}

std::vector<ClassMember> MethodDefinitions::restore(ConstantPool& pool) const {
  const OriginalBytecodes original(vm_, fields_, klass_, pool);
  std::vector<ClassMember> members;
  for (const MethodRecord* method : records_) {
    const auto text_index = [&](std::string_view key) {
      return pool.expect(vm_.at(method->const_method).integer(fields_.member(key)), PoolTag::utf8);
    };
    ClassMember member{access_of(*method), text_index("ConstMethod::_name_index"),
                       text_index("ConstMethod::_signature_index")};
    member.code = original.of(method->bytecodes, member);
    std::vector<std::uint8_t> scratch;
    const Cursor tables = methods_.tables(*method, scratch);
    const auto [own, of_parameters, of_types, default_value] =
        read_annotation_arrays(tables, method->flags);
    AttributeList attributes(vm_, pool);
    attributes.add("Code", code_attribute(*method, member.code, pool));
    attributes.add_classes("Exceptions", read_checked_exceptions(tables, method->flags));
    attributes.add_stored("AnnotationDefault", default_value);
    attributes.add("MethodParameters",
                   parameter_table_of(read_method_parameters(tables, method->flags), pool));
    attributes.add_signature(read_generic_signature_index(tables, method->flags));
    attributes.add_annotations(own, of_types);
    attributes.add_stored("RuntimeVisibleParameterAnnotations", of_parameters);
    member.attributes = attributes.take();
    members.push_back(std::move(member));
  }
  return members;
}

}  // namespace vmcore::hotspot
