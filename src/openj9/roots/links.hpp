#pragma once

#include "openj9/roots/class_links.hpp"

namespace vmcore::openj9 {

class Links final : public ObjectLinks {
 public:
  explicit Links(const Vm& vm);

  std::vector<Root> roots(unsigned jobs, Findings& findings) const override;
  LinkMap map_of(const JavaClass& java_class) const override;
  std::vector<HiddenLink> hidden_links(const HeapObject& object, Findings& findings) const override;
  void decode(std::span<const Address> addresses, std::span<HeapObject> objects) const override;

  /// The offsets of an instance's references, by the bitmap that the collector goes by.
  std::vector<std::uint32_t> reference_offsets(const JavaClass& java_class) const;

 private:
  Strength referent_strength(const JavaClass& java_class) const;

  const Vm& vm_;
  Capability fields_;
  ClassLinks classes_;
  const JavaClass* mirrors_;
};

}  // namespace vmcore::openj9
