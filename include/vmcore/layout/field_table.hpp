#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vmcore/memory/address_space.hpp"

namespace vmcore {

enum class Source {
  vm,          ///< the dumped VM exports it
  supplement,  ///< a structs file supplies it
};

std::string_view name_of(Source source);

/// A field of one of the VM's own C++ types. An instance field has an offset; a static has an
/// address and a value. Asking for the wrong one throws UsageError.
struct FieldEntry {
  std::string owner;
  std::string name;
  std::string type;  ///< empty where the VM does not say
  bool is_static = false;
  std::uint64_t location = 0;
  Source source = Source::vm;
  /// Where a bit-field starts in the integer at its offset, if that can be told.
  std::optional<unsigned> first_bit;

  std::string qualified_name() const { return owner + "::" + name; }
  std::uint64_t offset() const;
  Address address() const;
};

struct TypeEntry {
  std::string name;
  std::string parent;
  std::uint64_t size = 0;
  bool is_integer = false;
  bool is_unsigned = false;
  bool is_reference = false;  ///< a pointer to a Java object
  std::vector<FieldEntry> fields;
};

struct ConstantEntry {
  std::int64_t value = 0;
  Source source = Source::vm;
};

/// How to read a value of some C++ type.
struct Scalar {
  /// A relative pointer holds the distance from itself to its target, or zero for null.
  enum class Kind { none, boolean, integer, floating, pointer, c_string, relative_pointer };
  Kind kind = Kind::none;
  unsigned width = kWord;
  bool is_signed = false;
  unsigned bits = 0;  ///< of a bit-field
};

/// A C++ type without `const`, `volatile`, `struct`, `class`, `union` and `enum`.
std::string bare_type(std::string_view type);

/// The VM's description of itself: types, fields and constants.
class FieldTable {
 public:
  using Types = std::map<std::string, TypeEntry, std::less<>>;
  using Constants = std::map<std::string, ConstantEntry, std::less<>>;

  // The first entry of a name stands.
  void add_type(const TypeEntry& type);
  void add_field(FieldEntry field);
  void add_constant(std::string name, ConstantEntry constant);
  /// Says how to read a type that is spelled exactly so, for a VM that does not describe it.
  void add_scalar(std::string spelling, Scalar scalar);

  const Types& types() const { return types_; }
  const Constants& constants() const { return constants_; }

  /// Also as a field declares it, with `const` or `struct`.
  const TypeEntry* find_type(std::string_view name) const;
  /// Finds "Type::name" in the type or its ancestors, since the declaring class moves.
  const FieldEntry* find_field(std::string_view qualified_name) const;
  std::optional<std::int64_t> find_constant(std::string_view name) const;

  // As above, but an unknown name throws UsageError with the nearest one.
  const TypeEntry& type(std::string_view name) const;
  const FieldEntry& field(std::string_view qualified_name) const;

  /// The type, then its parent, and so on.
  std::vector<const TypeEntry*> ancestry(std::string_view name) const;
  Scalar scalar(std::string_view type) const;

 private:
  Types types_;
  Constants constants_;
  std::map<std::string, Scalar, std::less<>> scalars_;
};

}  // namespace vmcore
