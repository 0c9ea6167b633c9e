#pragma once

#include <filesystem>
#include <memory>

#include "vmcore/base/log.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::openj9 {

inline constexpr std::string_view kVmName = "Eclipse OpenJ9 VM";

/// Whether the process had loaded OpenJ9's library.
bool has_vm_library(const Process& process);
/// Whether its memory holds the VM's J9RAS structure, which takes a search.
bool has_anchor(const Process& process);

/// Opens the OpenJ9 VM in `process`, or returns null if it holds none.
/// `structs`, if not empty, overrides the built-in manifest, or is the VM's
/// j9ddr.dat. Damage that is met later in the VM's shared structures also goes to `findings`; both
/// it and `process` must outlive the result.
std::unique_ptr<Runtime> open(const Process& process, const std::filesystem::path& structs,
                              Findings& findings, const Log& log = {});

}  // namespace vmcore::openj9
