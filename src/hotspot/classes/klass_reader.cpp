#include "hotspot/classes/klass_reader.hpp"

#include <algorithm>
#include <array>

#include "hotspot/classes/metadata.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {
namespace {

/// A hidden class is stored as "a/B+0x7f12" and known to Java as "a.B/0x7f12".
bool restore_hidden_suffix(std::string& name) {
  const std::size_t plus = name.rfind("+0x");
  if (plus == std::string::npos ||
      name.find_first_not_of("0123456789abcdef;", plus + 3) != std::string::npos) {
    return false;
  }
  name[plus] = '/';
  return true;
}

}  // namespace

KlassReader::KlassReader(const Vm& vm, const Capability& fields)
    : vm_(vm),
      name_(fields.member("Klass::_name")),
      super_(fields.member("Klass::_super")),
      layout_helper_(fields.member("Klass::_layout_helper")),
      pool_holder_(fields.member("ConstantPool::_pool_holder")),
      state_{fields.member("InstanceKlass::_init_state").offset, 1},
      loaded_state_(fields.constant("InstanceKlass::loaded")),
      names_anonymous_by_hash_(vm.vm().major <
                               fields.constant("Quirk::anonymous_names_hold_address_since")),
      hash_shift_(fields.constant("markWord::hash_shift") & 63) {}

JavaClass KlassReader::read(Address klass) const {
  JavaClass java_class{.address = klass};
  java_class.name = vm_.metadata().symbol(vm_.at(klass).pointer(name_));
  read_shape(java_class);
  // Not the reverse: some releases forget the bracket in the name of the filler array.
  if (java_class.name.empty() || (java_class.name.starts_with('[') && !java_class.is_array)) {
    throw CorruptData(
        klass,
        fmt::format(
            "the name of the class at {} and its layout helper disagree on whether it is an array",
            klass));
  }
  std::ranges::replace(java_class.name, '/', '.');
  java_class.hidden = restore_hidden_suffix(java_class.name);
  return java_class;
}

void KlassReader::read_shape(JavaClass& java_class) const {
  // By BasicType, from T_BOOLEAN.
  constexpr std::array kElementKinds{JavaKind::boolean, JavaKind::char16, JavaKind::float32,
                                     JavaKind::float64, JavaKind::int8,   JavaKind::int16,
                                     JavaKind::int32,   JavaKind::int64,  JavaKind::reference};
  constexpr unsigned kFirstBasicType = 4;
  // 65,535 fields, each padded against false sharing, stay below this.
  constexpr std::int32_t kLargestInstance = 1 << 24;
  const auto helper = static_cast<std::int32_t>(vm_.at(java_class.address).integer(layout_helper_));
  bool valid = false;
  if (helper >= 0) {
    java_class.fixed_bytes = helper & ~7;
    valid = java_class.fixed_bytes != 0 && helper < kLargestInstance;
  } else if (const unsigned type = (helper >> 8 & 255) - kFirstBasicType;
             type < kElementKinds.size()) {
    const JavaKind kind = kElementKinds[type];
    java_class.is_array = true;
    java_class.element_kind = kind;
    java_class.element_bytes =
        kind == JavaKind::reference ? vm_.references().width() : size_of(kind);
    java_class.fixed_bytes = helper >> 16 & 255;
    valid = java_class.element_bytes == std::uint64_t{1} << (helper & 63) &&
            java_class.fixed_bytes >= 12 && java_class.fixed_bytes <= 24;
  }
  if (!valid) {
    throw CorruptData(java_class.address,
                      fmt::format("the class at {} has the impossible layout helper {:#x}",
                                  java_class.address, static_cast<std::uint32_t>(helper)));
  }
}

bool KlassReader::is_defined(const JavaClass& java_class) const {
  if (java_class.is_array) return true;
  if (vm_.at(java_class.address).integer(state_) < loaded_state_) return false;
  const StructPtr pool = vm_.metadata().constant_pool_of(java_class);
  return !pool || pool.pointer(pool_holder_) == java_class.address;
}

std::string KlassReader::anonymous_suffix(const JavaClass& java_class) const {
  constexpr std::uint64_t kHashMask = 0x7fffffff;
  if (!names_anonymous_by_hash_) return fmt::format("/{:#018x}", java_class.address.value());
  // The mirror has a hash only once something asked for it, and shows it only while unlocked.
  const std::uint64_t mark = vm_.memory().try_read<std::uint64_t>(java_class.mirror).value_or(0);
  const std::uint64_t hash = (mark & 7) == 1 ? mark >> hash_shift_ & kHashMask : 0;
  return hash != 0 ? fmt::format("/{}", hash) : "";
}

}  // namespace vmcore::hotspot
