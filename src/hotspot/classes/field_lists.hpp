#pragma once

#include <vector>

#include "hotspot/classes/field_records.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Each class's fields, decoded on first use.
class FieldLists {
 public:
  explicit FieldLists(const Vm& vm);

  const std::vector<JavaField>& of(const JavaClass& java_class) const;
  std::vector<FieldRecord> records_of(const JavaClass& java_class) const;

 private:
  std::vector<JavaField> read(const JavaClass& java_class) const;

  const Vm& vm_;
  bool is_stream_;
  Member records_;
  std::vector<Lazy<std::vector<JavaField>>> lists_;
};

}  // namespace vmcore::hotspot
