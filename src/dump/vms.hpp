#pragma once

#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/dump/dump.hpp"
#include "vmcore/elf/core_file.hpp"

namespace vmcore {

struct VmKind {
  /// What can be told of the VM without opening it; nothing if the process holds none.
  std::optional<VmInfo> (*recognize)(const Process& process) = nullptr;
  /// Null if no back end reads it.
  std::unique_ptr<Runtime> (*open)(const Process& process, const OpenOptions& options,
                                   Findings& findings) = nullptr;
  /// The errors of `open` after which `summary` still gives the signal and the native stack.
  std::span<const FindingKind> tolerated;
  /// Adds what is known of how this VM ends, to a scene that was read from native stacks alone.
  void (*explain_crash)(CrashScene& scene) = nullptr;
  const elf::ArchiveFormat* archives = nullptr;
};

/// In the order in which they are tried.
std::span<const VmKind> known_vms();

}  // namespace vmcore
