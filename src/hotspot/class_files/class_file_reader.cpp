#include "hotspot/class_files/class_file_reader.hpp"

#include "hotspot/class_files/attribute_list.hpp"
#include "hotspot/class_files/class_attributes.hpp"
#include "hotspot/class_files/method_definitions.hpp"
#include "hotspot/class_files/pool_reader.hpp"
#include "hotspot/classes/field_lists.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

class HotSpotClassFiles final : public ClassFileReader {
 public:
  explicit HotSpotClassFiles(const Vm& vm)
      : vm_(vm), fields_(vm.capability("class_files")), field_lists_(vm) {}

  ClassState state_of(const JavaClass& java_class) override {
    const StructPtr klass = vm_.at(java_class.address);
    ClassState state{initialization_of(klass), is_redefined(java_class)};
    std::unordered_map<Address, int> osr_tiers;
    ChainGuard guard("the list of compiled loops", Limits::kTableEntries);
    for (StructPtr code = klass.follow(fields_.member("InstanceKlass::_osr_nmethods_head"));
         guard.visit(code.address()); code = code.follow(fields_.member("nmethod::_osr_link"))) {
      int& highest = osr_tiers[code.pointer(fields_.member("nmethod::_method"))];
      highest = std::max(highest, tier_of(code));
    }
    const MethodDefinitions methods(vm_, fields_, klass);
    for (const MethodRecord* each : methods.records()) {
      MethodState& method = state.methods.emplace_back(MethodState{
          each->address, each->name, each->descriptor, MethodDefinitions::access_of(*each)});
      if (const StructPtr code = vm_.at(each->address).follow(fields_.member("Method::_code")))
        method.compiled_tier = tier_of(code);
      if (const auto found = osr_tiers.find(each->address); found != osr_tiers.end())
        method.osr_tier = found->second;
    }
    return state;
  }

  ClassFile class_file_of(const JavaClass& java_class) override {
    constexpr std::uint16_t kAccessOfClassFile = 0x7631;
    const StructPtr klass = vm_.at(java_class.address);
    ClassFile file{read_constant_pool(vm_, fields_, vm_.metadata().constant_pool_of(java_class)),
                   read_moved_number(fields_, klass, "_minor_version"),
                   read_moved_number(fields_, klass, "_major_version")};
    const auto entry_for = [&](Address other) {
      return file.pool.class_named(
          vm_.metadata().raw_symbol(vm_.at(other).pointer(fields_.member("Klass::_name"))));
    };
    file.access =
        vm_.memory().read<std::uint16_t>(klass.address_of(fields_.member("Klass::_access_flags"))) &
        kAccessOfClassFile;
    file.this_class = entry_for(java_class.address);
    if (java_class.super != nullptr) file.super_class = entry_for(java_class.super->address);
    const std::vector<Address> interfaces = vm_.metadata().elements<Address>(
        klass.pointer(fields_.member("InstanceKlass::_local_interfaces")));
    checked_count(std::ssize(interfaces), Limits::kClassDepth, klass.address(),
                  "the number of interfaces of the class");
    for (const Address each : interfaces) file.interfaces.push_back(entry_for(each));
    file.fields = restore_fields(java_class, file.pool);
    file.methods = MethodDefinitions(vm_, fields_, klass).restore(file.pool);
    file.attributes = read_class_attributes(vm_, fields_, klass, file);
    return file;
  }

 private:
  int tier_of(const StructPtr& code) const {
    return vm_.memory().read<std::uint8_t>(code.address_of(fields_.member("nmethod::_comp_level")));
  }

  Initialization initialization_of(const StructPtr& klass) const {
    constexpr auto kStates = std::to_array<std::pair<std::string_view, Initialization>>(
        {{"InstanceKlass::linked", Initialization::linked},
         {"InstanceKlass::being_initialized", Initialization::being_initialized},
         {"InstanceKlass::fully_initialized", Initialization::initialized},
         {"InstanceKlass::initialization_error", Initialization::failed}});
    const auto stored = vm_.memory().read<std::uint8_t>(
        klass.address_of(fields_.member("InstanceKlass::_init_state")));
    for (const auto& [name, state] : kStates) {
      if (fields_.constant(name) == stored) return state;
    }
    return Initialization::loaded;
  }

  /// The mirror also counts the redefinitions of superclasses. The pool counts only its own, but in
  /// an archive keeps something else there.
  bool is_redefined(const JavaClass& java_class) const {
    const std::optional<Object> mirror = Object::at(vm_, java_class.mirror);
    if (!mirror || mirror->field("classRedefinedCount").integer() == 0) return false;
    const StructPtr pool = vm_.metadata().constant_pool_of(java_class);
    const Capability archive = vm_.capability("archive");
    const auto bound = [&](std::string_view key) {
      return archive.has(key) ? archive.static_pointer(key).address() : Address();
    };
    const AddressRange archived{bound("MetaspaceObj::_aot_metaspace_base"),
                                bound("MetaspaceObj::_aot_metaspace_top")};
    return !archived.contains(pool.address()) &&
           pool.integer(fields_.member("ConstantPool::_version")) != 0;
  }

  std::vector<ClassMember> restore_fields(const JavaClass& java_class, ConstantPool& pool) const {
    constexpr std::uint16_t kAccessOfClassFile = 0x50df;
    const auto arrays = [&](std::string_view key) {
      return vm_.metadata().elements<Address>(
          annotations_of(fields_, vm_.at(java_class.address), key));
    };
    const std::vector<Address> annotations = arrays("Annotations::_fields_annotations");
    const std::vector<Address> of_types = arrays("Annotations::_fields_type_annotations");
    std::vector<ClassMember> members;
    for (const FieldRecord& field : field_lists_.records_of(java_class)) {
      if (field.injected) continue;
      const auto own = [&](const std::vector<Address>& all) {
        return members.size() < all.size() ? all[members.size()] : Address();
      };
      AttributeList attributes(vm_, pool);
      if (const std::uint32_t constant = field.constant_index; constant != 0)
        attributes.add_index("ConstantValue", constant, pool.at(constant).tag);
      attributes.add_signature(field.generic_signature_index);
      attributes.add_annotations(own(annotations), own(of_types));
      members.push_back({static_cast<std::uint16_t>(field.access & kAccessOfClassFile),
                         pool.expect(field.name_index, PoolTag::utf8),
                         pool.expect(field.signature_index, PoolTag::utf8), attributes.take()});
    }
    return members;
  }

  const Vm& vm_;
  Capability fields_;
  FieldLists field_lists_;
};

}  // namespace

std::unique_ptr<ClassFileReader> open_class_file_reader(const Vm& vm) {
  return std::make_unique<HotSpotClassFiles>(vm);
}

}  // namespace vmcore::hotspot
