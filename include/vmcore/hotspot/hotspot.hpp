#pragma once

#include <filesystem>
#include <memory>

#include "vmcore/base/log.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::hotspot {

/// The archives of class data sharing, and AOT caches.
extern const elf::ArchiveFormat kCdsArchives;

std::optional<VmInfo> recognize(const Process& process);

/// Opens the HotSpot VM in `process`, or returns null if it holds none. `structs`, if not empty,
/// overrides the built-in manifest. Damage that is met later in the VM's shared structures also
/// goes to `findings`; both it and `process` must outlive the result.
std::unique_ptr<Runtime> open(const Process& process, const std::filesystem::path& structs,
                              Findings& findings, const Log& log = {});

}  // namespace vmcore::hotspot
