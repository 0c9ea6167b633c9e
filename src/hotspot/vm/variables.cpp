#include "hotspot/vm/variables.hpp"

#include <algorithm>

#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore::hotspot {

std::vector<Variable> read_variables(const Vm& vm) {
  constexpr std::uint64_t kMostBytes = 32U << 20;
  const AddressSpace& memory = vm.memory();
  const auto image = elf::LoadedImage::of(memory, vm.libjvm());
  if (!image) throw CorruptData(vm.libjvm().range.begin, "libjvm's header cannot be read");
  std::vector<Variable> variables;
  MemoryWindow window(memory);
  std::uint64_t seen = 0;
  // What was not dumped is passed over: the kernel only leaves out what the process never wrote to.
  for (const elf::ImageSegment& segment : image->loaded_segments()) {
    if (!segment.writable) continue;
    seen += std::min(segment.range.size(), kMostBytes + 1);
    if (seen > kMostBytes)
      throw CorruptData(image->base(),
                        "libjvm.so's ELF header gives an impossibly large data segment");
    const AddressRange words{Address(align_up(segment.range.begin.value(), kWord)),
                             segment.range.end};
    for (std::uint64_t at = 0; at + kWord <= words.size(); at += kWord) {
      const Address slot = words.begin + at;
      if (const std::uint8_t* bytes = window.find(slot, kWord)) {
        if (const auto word = load<Address>(bytes)) variables.push_back({slot, word});
      } else if (memory.presence(slot) != Presence::not_dumped) {
        memory.fault(slot, kWord);
      }
    }
  }
  return variables;
}

}  // namespace vmcore::hotspot
