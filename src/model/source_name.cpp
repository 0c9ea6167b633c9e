#include "vmcore/model/source_name.hpp"

#include "vmcore/model/value.hpp"

namespace vmcore {

std::string source_name(std::string_view class_name) {
  const std::size_t dimensions = class_name.find_first_not_of('[');
  if (dimensions == 0 || dimensions == std::string_view::npos) return std::string(class_name);
  const std::string_view element = class_name.substr(dimensions);
  std::string name(element.size() > 2 ? element.substr(1, element.size() - 2)
                                      : name_of(kind_of_descriptor(element)));
  for (std::size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string simple_source_name(std::string_view name) {
  const std::string full = source_name(name);
  return full.substr(full.rfind('.') + 1);
}

}  // namespace vmcore
