#include "model/link_scanner.hpp"

#include "vmcore/model/object.hpp"

namespace vmcore {

const LinkMap& LinkMaps::of(ClassId id) const {
  return maps_[id].get([&] {
    auto map = std::make_unique<LinkMap>();
    const JavaClass& type = runtime_.classes()[id];
    findings_.attempt(fmt::format("class {}", type.name),
                      [&] { *map = runtime_.links().map_of(type); });
    return map;
  });
}

LinkScanner::LinkScanner(const LinkMaps& maps)
    : shared_(&maps),
      links_(&maps.runtime().links()),
      decoder_(maps.runtime()),
      memory_(maps.runtime().memory()),
      maps_(maps.runtime().classes().size()) {}

const std::uint8_t* LinkScanner::gather(Address address, std::uint64_t size) {
  const AddressSpace& memory = shared_->runtime().memory();
  gathered_.assign(size, 0);
  if (!memory.try_copy(address, gathered_)) {
    gathered_.assign(size, 0);
    shared_->findings().attempt("the references of an object",
                                [&] { memory.fault(address, size); });
  }
  return gathered_.data();
}

std::vector<AddressRange> LinkScanner::split_elements(const HeapObject& array) const {
  std::vector<AddressRange> ranges;
  shared_->findings().attempt("an array", [&] {
    const Object object(shared_->runtime(), array.address);
    ranges = object.element_ranges(0, object.length());
  });
  return ranges;
}

}  // namespace vmcore
