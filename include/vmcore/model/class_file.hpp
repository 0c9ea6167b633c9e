#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "vmcore/base/address.hpp"

// A class in the terms of the JVM specification's chapter 4.
namespace vmcore {

enum class PoolTag : std::uint8_t {
  unused = 0,  ///< entry 0, and the one after a long or double
  utf8 = 1,
  int32 = 3,
  float32,
  int64,
  float64,
  class_name,
  string,
  field,
  method,
  interface_method,
  name_and_type,
  method_handle = 15,
  method_type,
  dynamic,
  invoke_dynamic,
};

/// As javap has it.
std::string_view name_of(PoolTag tag);

struct PoolEntry {
  PoolTag tag = PoolTag::unused;
  std::uint16_t first = 0;  ///< its two indexes; for a method handle, the kind and an index
  std::uint16_t second = 0;
  std::uint64_t bits = 0;
  std::string text;  ///< in modified UTF-8
};

/// Each method throws CorruptData if an index leads to the wrong kind of entry, or the pool is
/// full.
class ConstantPool {
 public:
  ConstantPool(std::vector<PoolEntry> entries, Address origin);

  const std::vector<PoolEntry>& entries() const { return entries_; }
  const PoolEntry& at(std::uint64_t index) const;
  /// Returns `index`.
  std::uint16_t expect(std::uint64_t index, PoolTag tag) const;
  std::string text(std::uint64_t index) const;
  /// "java/lang/Object.<init>:()V", for example.
  std::string describe(std::uint64_t index) const;

  // These find an entry, or add it.
  std::uint16_t utf8(std::string_view text);
  std::uint16_t class_named(std::string_view name);
  std::uint16_t attribute_name(std::string_view name);

  /// The attributes whose names the pool has, but which attribute_name() was never asked for.
  std::vector<std::string> unused_attribute_names() const;

 private:
  std::uint16_t add(PoolEntry entry);
  void check(const PoolEntry& entry) const;

  std::vector<PoolEntry> entries_;
  Address origin_;
  std::unordered_map<std::string, std::uint16_t> by_text_;
  std::set<std::string, std::less<>> attributes_;
};

/// Big-endian numbers, as a class file has them.
struct ClassBytes {
  std::string bytes;

  ClassBytes& u1(std::uint64_t value);
  ClassBytes& u2(std::uint64_t value) { return u1(value >> 8).u1(value); }
  ClassBytes& u4(std::uint64_t value) { return u2(value >> 16).u2(value); }
  ClassBytes& raw(std::string_view more);
  /// Their count, and then each.
  ClassBytes& list(std::span<const std::uint16_t> values);
};

struct Attribute {
  std::uint16_t name = 0;
  std::string content;
};

/// Their count, and then each.
std::string encode(std::span<const Attribute> attributes);

struct ClassMember {
  std::uint16_t access = 0;
  std::uint16_t name = 0;
  std::uint16_t descriptor = 0;
  std::vector<Attribute> attributes;
  std::vector<std::uint8_t> code;  ///< what a method's Code attribute holds of bytecodes
};

struct ClassFile {
  ConstantPool pool;
  std::uint16_t minor_version = 0;
  std::uint16_t major_version = 0;
  std::uint16_t access = 0;
  std::uint16_t this_class = 0;
  std::uint16_t super_class = 0;
  std::vector<std::uint16_t> interfaces;
  std::vector<ClassMember> fields;
  std::vector<ClassMember> methods;
  std::vector<Attribute> attributes;
};

std::string encode(const ClassFile& file);

}  // namespace vmcore
