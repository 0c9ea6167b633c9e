#pragma once

#include "hotspot/classes/metadata.hpp"
#include "vmcore/model/class_file.hpp"

namespace vmcore::hotspot {

/// Gathers the attributes of a class, a member or its code. What the VM does not have is left out.
class AttributeList {
 public:
  AttributeList(const Vm& vm, ConstantPool& pool) : metadata_(vm.metadata()), pool_(pool) {}

  void add(std::string_view name, std::string content) {
    if (!content.empty()) attributes_.push_back({pool_.attribute_name(name), std::move(content)});
  }
  /// One that is an index into the pool.
  void add_index(std::string_view name, std::uint64_t index, PoolTag tag) {
    if (index != 0) add(name, ClassBytes().u2(pool_.expect(index, tag)).bytes);
  }
  void add_classes(std::string_view name, std::span<const std::uint16_t> classes) {
    for (const std::uint16_t each : classes) pool_.expect(each, PoolTag::class_name);
    if (!classes.empty()) add(name, ClassBytes().list(classes).bytes);
  }
  /// One that the VM keeps unparsed, in an Array<u1>.
  void add_stored(std::string_view name, Address array) {
    add(name, std::string(as_text(metadata_.elements<std::uint8_t>(array))));
  }
  void add_signature(std::uint64_t index) { add_index("Signature", index, PoolTag::utf8); }
  void add_annotations(Address of_declaration, Address of_types) {
    add_stored("RuntimeVisibleAnnotations", of_declaration);
    add_stored("RuntimeVisibleTypeAnnotations", of_types);
  }

  std::vector<Attribute> take() { return std::move(attributes_); }

 private:
  const Metadata& metadata_;
  ConstantPool& pool_;
  std::vector<Attribute> attributes_;
};

}  // namespace vmcore::hotspot
