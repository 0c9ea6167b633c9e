#include "dump/vms.hpp"

#include <algorithm>

#include "vmcore/hotspot/hotspot.hpp"
#include "vmcore/native_image/native_image.hpp"
#include "vmcore/openj9/openj9.hpp"

namespace vmcore {
namespace {

std::optional<VmInfo> named_if(bool is_there, std::string_view name) {
  return is_there ? std::optional(VmInfo{.name = std::string(name)}) : std::nullopt;
}

std::optional<VmInfo> recognize_art(const Process& process) {
  const auto is_its_library = [](const Module& each) {
    return each.name() == "libart.so" || each.name() == "libartd.so";
  };
  return named_if(std::ranges::any_of(process.modules, is_its_library), "Android ART");
}

std::optional<VmInfo> recognize_openj9_by_library(const Process& process) {
  return named_if(openj9::has_vm_library(process), openj9::kVmName);
}

std::optional<VmInfo> recognize_openj9_by_anchor(const Process& process) {
  return named_if(openj9::has_anchor(process), openj9::kVmName);
}

/// OpenJ9 writes a core by forking, and the child raises a signal. It is named for the thread that
/// forked, which is no part of the cause.
void explain_system_dump(CrashScene& scene) {
  scene.program = "OpenJ9";
  const JavaThread* thread = scene.crashed_thread();
  const auto is_port_library = [](const Frame& frame) {
    return module_name(frame).starts_with("libj9prt");
  };
  if (thread != nullptr && library_site(*thread) == nullptr &&
      std::ranges::any_of(thread->frames, is_port_library) && scene.crash->signal->code <= 0 &&
      scene.crash->message.empty()) {
    scene.crash->message =
        "the VM raises this signal itself to write a system dump; its javacore names the event";
  }
}

template <auto kOpen>
std::unique_ptr<Runtime> with_structs(const Process& process, const OpenOptions& options,
                                      Findings& findings) {
  return kOpen(process, options.structs, findings, options.log);
}

std::unique_ptr<Runtime> open_native_image(const Process& process, const OpenOptions& options,
                                           Findings& findings) {
  return native_image::open(process, options.class_path, findings, options.log);
}

constexpr std::array kWithoutImageHeap{FindingKind::missing_executable, FindingKind::unsupported_vm,
                                       FindingKind::corrupt_data, FindingKind::truncated_core};
constexpr std::array kWithoutDdr{FindingKind::missing_ddr, FindingKind::damaged_ddr,
                                 FindingKind::unsupported_vm, FindingKind::truncated_core};

constexpr auto kVms = std::to_array<VmKind>({
    // OpenJ9 has a libjvm.so too, which would pass for HotSpot's if its file is not at hand.
    {recognize_openj9_by_library, with_structs<openj9::open>, kWithoutDdr, explain_system_dump},
    // HotSpot may have loaded a native image as a library.
    {.recognize = hotspot::recognize,
     .open = with_structs<hotspot::open>,
     .archives = &hotspot::kCdsArchives},
    {recognize_art},
    {native_image::recognize, open_native_image, kWithoutImageHeap},
    {recognize_openj9_by_anchor, with_structs<openj9::open>, std::span(kWithoutDdr).first(2)},
});

}  // namespace

std::span<const VmKind> known_vms() {
  return kVms;
}

}  // namespace vmcore
