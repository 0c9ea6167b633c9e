#include "openj9/classes/class_reader.hpp"

#include <algorithm>
#include <limits>

#include "openj9/limits.hpp"
#include "openj9/objects.hpp"
#include "openj9/pointers.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {

ClassReader::ClassReader(const Vm& vm)
    : vm_(vm),
      objects_(vm.objects()),
      fields_(vm.capability("classes")),
      rom_(fields_.member("J9Class::romClass")),
      boot_loader_(vm.java_vm().pointer(fields_.member("J9JavaVM::systemClassLoader"))) {}

bool ClassReader::has_flag(const StructPtr& owner, std::string_view field,
                           std::string_view flag) const {
  return fields_.has(flag) && (owner.integer(fields_.member(field)) & fields_.constant(flag)) != 0;
}

void ClassReader::require_class(const StructPtr& ram) const {
  if (ram.integer(fields_.member("J9Class::eyecatcher")) != kClassEyecatcher) {
    throw CorruptData(ram.address(), fmt::format("no class starts at {}", ram.address()));
  }
}

bool ClassReader::is_frozen(const StructPtr& ram) const {
  return has_flag(ram, "J9Class::classFlags", "J9JavaClassFlags::J9ClassIsFrozen");
}

std::uint64_t ClassReader::depth_of(const StructPtr& ram) const {
  return checked_count(ram.integer(fields_.member("J9Class::classDepthAndFlags")) &
                           fields_.constant("J9JavaAccessFlags::J9AccClassDepthMask"),
                       Limits::kClassDepth, ram.address(), "the depth of the class");
}

Address ClassReader::superclass_of(const StructPtr& ram, std::uint64_t depth) const {
  return ram.follow(fields_.member("J9Class::superclasses")).follow_element(depth - 1).address();
}

bool ClassReader::is_primitive(const StructPtr& ram) const {
  return has_flag(ram.follow(rom_), "J9ROMClass::modifiers",
                  "J9JavaAccessFlags::J9AccClassInternalPrimitiveType");
}

bool ClassReader::is_hidden(const StructPtr& ram) const {
  const StructPtr rom = ram.follow(rom_);
  return has_flag(rom, "J9ROMClass::extraModifiers", "J9JavaAccessFlags::J9AccClassAnonClass") ||
         has_flag(rom, "J9ROMClass::extraModifiers", "J9JavaAccessFlags::J9AccClassHidden");
}

std::string ClassReader::name_of_class(const StructPtr& ram) const {
  std::string name =
      read_utf8(follow_relative(ram.follow(rom_), fields_.member("J9ROMClass::className")),
                fields_.member("J9UTF8::length"));
  if (name.empty()) throw CorruptData(ram.address(), "it has no name");
  // A hidden class's name ends with a slash and an address.
  const std::size_t end = is_hidden(ram) ? std::min(name.rfind('/'), name.size()) : name.size();
  std::ranges::replace(std::span(name).first(end), '/', '.');
  return name;
}

/// All arrays of references share one J9ROMClass, so the name is made from the innermost type's.
void ClassReader::read_array(const StructPtr& ram, JavaClass& array) const {
  constexpr std::string_view kLetters = "ZBCSIJFD";
  const StructPtr leaf = ram.follow(fields_.member("J9ArrayClass::leafComponentType"));
  require_class(leaf);
  const std::uint64_t arity =
      checked_count(ram.integer(fields_.member("J9ArrayClass::arity")), J9Limits::kDimensions,
                    ram.address(), "the number of dimensions");
  if (arity == 0) throw CorruptData(ram.address(), "it is an array of no dimensions");
  const std::string leaf_name = name_of_class(leaf);
  const auto* letter = std::ranges::find_if(
      kLetters, [&](char each) { return type_of_descriptor({&each, 1}) == leaf_name; });
  // A class file may be named `int` too.
  const bool has_letter = letter != kLetters.end() && is_primitive(leaf);
  array.name = std::string(arity, '[') +
               (has_letter ? std::string(1, *letter) : fmt::format("L{};", leaf_name));
  array.element_kind = kind_of_descriptor(std::string_view(array.name).substr(1));
  array.element_bytes = array.element_kind == JavaKind::reference ? objects_.format().bytes
                                                                  : size_of(array.element_kind);
  array.fixed_bytes = objects_.array_header_bytes();
}

std::uint32_t ClassReader::instance_bytes(const StructPtr& ram) const {
  // An interface has no instances, and the VM uses the field for the length of its iTable.
  if (has_flag(ram.follow(rom_), "J9ROMClass::modifiers", "J9JavaAccessFlags::J9AccInterface")) {
    return objects_.header_bytes();
  }
  // The VM spoils the size of a redefined class, so that compiled code cannot allocate from it.
  constexpr std::int64_t kSpoiled = -256;
  const std::int64_t size = ram.integer(fields_.member("J9Class::totalInstanceSize"));
  if (size == kSpoiled &&
      has_flag(ram, "J9Class::classDepthAndFlags", "J9JavaAccessFlags::J9AccClassHotSwappedOut")) {
    return kUnknownSize;
  }
  return objects_.header_bytes() + checked_count(size, std::numeric_limits<std::int32_t>::max(),
                                                 ram.address(), "the size of an instance");
}

JavaClass ClassReader::read(const StructPtr& ram) const {
  const auto is_flagged = [&](std::string_view flag) {
    return has_flag(ram, "J9Class::classDepthAndFlags", flag);
  };
  JavaClass read{.address = ram.address()};
  read.is_array = is_flagged("J9JavaAccessFlags::J9AccClassRAMArray");
  if (read.is_array) {
    read_array(ram, read);
  } else {
    read.name = name_of_class(ram);
    read.hidden = is_hidden(ram);
    read.statics_base = ram.pointer(fields_.member("J9Class::ramStatics"));
    read.fixed_bytes = instance_bytes(ram);
  }
  const bool is_dying = is_flagged("J9JavaAccessFlags::J9AccClassDying");
  // A dying class has a poison in place of its java.lang.Class.
  if (!is_dying) {
    read.mirror = objects_.in_root(ram.address_of(fields_.member("J9Class::classObject")));
  }
  // The VM keeps a class for `int` and the like, but no loader has loaded one.
  read.loaded = !is_flagged("J9JavaAccessFlags::J9AccClassHotSwappedOut") && !is_dying &&
                (read.is_array || !is_primitive(ram));

  const StructPtr loader = ram.follow(fields_.member("J9Class::classLoader"));
  if (loader.address() == boot_loader_) return read;
  read.loader =
      objects_.in_root(loader.address_of(fields_.member("J9ClassLoader::classLoaderObject")));
  return read;
}

}  // namespace vmcore::openj9
