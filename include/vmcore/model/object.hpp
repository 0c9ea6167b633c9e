#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// A Java object in the dump. It must not outlive its Runtime. Reads throw CorruptData.
class Object {
 public:
  /// Throws CorruptData unless a valid header is at `address`.
  Object(const Runtime& runtime, Address address)
      : runtime_(&runtime),
        address_(address),
        header_(runtime.object_reader().read_header(address)) {}
  /// Nothing for null.
  static std::optional<Object> at(const Runtime& runtime, Address address);

  const Runtime& runtime() const { return *runtime_; }
  Address address() const { return address_; }
  const JavaClass& java_class() const { return *header_.java_class; }
  std::uint64_t bytes() const { return header_.bytes; }

  /// The same object as an instance of that class, whose fields a subclass then does not hide.
  /// Nothing if it is no such instance.
  std::optional<Object> as(std::string_view class_name) const;

  bool has_field(std::string_view name) const;
  Value field(const JavaField& field) const;
  /// Throws CorruptData if there is none: the object is not what the caller took it for.
  Value field(std::string_view name) const;
  /// The object that a field refers to; nothing for null.
  std::optional<Object> follow(std::string_view name) const;

  std::uint32_t length() const { return header_.length; }
  Address element_address(std::uint32_t index) const;
  Value element(std::uint32_t index) const;
  /// Where `count` elements from `first` lie, in their order.
  std::vector<AddressRange> element_ranges(std::uint64_t first, std::uint64_t count) const;
  /// The same elements as they are stored. The result may point into `scratch`.
  Bytes element_bytes(std::uint64_t first, std::uint64_t count,
                      std::vector<std::uint8_t>& scratch) const;

 private:
  const Runtime* runtime_;
  Address address_;
  ObjectHeader header_;
};

/// Whether the instances of `type` stand for classes.
bool is_mirror_type(const JavaClass& type);
/// The class that `object`, a `type`, stands for. Null unless it is the java.lang.Class of one.
const JavaClass* mirrored_class(const Runtime& runtime, Address object, const JavaClass& type);

/// A reference that ClassLoader itself declares, since a subclass may have its own of that name.
/// Null if this JDK has no such field. Throws CorruptData unless `loader` is a ClassLoader.
Address loader_field(const Object& loader, std::string_view name);

/// The nearest instance field of that name in the class or its ancestors.
const JavaField* find_instance_field(const Runtime& runtime, const JavaClass& java_class,
                                     std::string_view name);
/// Every instance field, the superclasses' first.
std::vector<const JavaField*> instance_fields(const Runtime& runtime, const JavaClass& java_class);

Value static_value(const Runtime& runtime, const JavaClass& java_class, const JavaField& field);
/// Nothing if the class declares no such static.
std::optional<Value> static_value(const Runtime& runtime, const JavaClass& java_class,
                                  std::string_view name);

}  // namespace vmcore
