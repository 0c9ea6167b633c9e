#include "hotspot/frames/frame_layout.hpp"

#include "vmcore/cpu/cpu.hpp"

namespace vmcore::hotspot {

extern const FrameLayout kAarch64Frames;
extern const FrameLayout kX86_64Frames;

const FrameLayout& frame_layout_of(const Vm& vm) {
  constexpr std::array kLayouts{&kX86_64Frames, &kAarch64Frames};
  const Cpu& cpu = *vm.process().cpu;
  for (const FrameLayout* layout : kLayouts) {
    if (layout->elf_machine == cpu.elf_machine) return *layout;
  }
  throw InputError(
      FindingKind::unsupported_cpu,
      fmt::format("HotSpot's stacks cannot be read on {}; use jhsdb on such a machine", cpu.name));
}

}  // namespace vmcore::hotspot
