#include "native_image/heap/spaces.hpp"

#include <algorithm>

namespace vmcore::native_image {
namespace {

/// The builder puts an object's raw pointers among its references, before any number.
std::vector<Address> raw_pointers_of(const Vm& vm, Address object, std::size_t count) {
  const JavaClass& type = *vm.read_header(object).java_class;
  const std::vector<std::uint32_t> references = vm.maps().references_of(type);
  std::vector<Address> pointers;
  for (std::uint32_t offset = vm.image().first_reference; pointers.size() < count;
       offset += kWord) {
    if (offset >= type.fixed_bytes)
      throw CorruptData(object, fmt::format("the {} at {} lists no chunks", type.name, object));
    if (!std::ranges::binary_search(references, offset))
      pointers.push_back(vm.memory().pointer(object + offset));
  }
  return pointers;
}

}  // namespace

std::vector<Space> read_spaces(const Vm& vm) {
  std::vector<Space> spaces;
  for (const Address object : vm.hubs().instances_of(".genscavenge.Space")) {
    const std::string name =
        vm.image().text_of(vm.image().reference(object + vm.image().first_reference));
    const std::vector<Address> ends = raw_pointers_of(vm, object, 4);
    spaces.push_back({name,
                      name.starts_with("Eden") || name.starts_with("eden") ? RegionKind::eden
                      : name.starts_with("Survivor")                       ? RegionKind::survivor
                                                                           : RegionKind::old,
                      name.find("To") != std::string::npos,
                      {ends[0], ends[1]},
                      {ends[2], ends[3]}});
  }
  if (std::ranges::count(spaces, RegionKind::eden, &Space::kind) == 0)
    throw CorruptData(vm.image().first_chunk, "the image heap has no valid record of eden");
  return spaces;
}

std::vector<Address> shared_eden_chunks(const Vm& vm) {
  std::vector<Address> lists;
  for (const Address allocation : vm.hubs().instances_of(".genscavenge.HeapAllocation"))
    std::ranges::copy(raw_pointers_of(vm, allocation, 2), std::back_inserter(lists));
  return lists;
}

}  // namespace vmcore::native_image
