#pragma once

#include "hotspot/frames/stack_walker.hpp"

namespace vmcore::hotspot {

/// What the compiler recorded for the collector at one pc.
struct OopMap {
  struct Reference {
    bool narrow = false;
    bool in_register = false;
    std::uint64_t place = 0;  ///< the VM's number for the register, or an offset in the frame
  };
  struct SavedRegister {
    std::uint64_t vm_register = 0;
    std::uint64_t offset = 0;
  };

  std::vector<Reference> references;
  std::vector<SavedRegister> saved;  ///< of the caller, by a stub

  /// Where the stub's frame holds a register of its caller; null if it does not.
  Address slot_of_saved(const PhysicalFrame& stub, std::uint32_t vm_register) const;
};

/// Nothing if the frame's code has no map for its pc.
std::optional<OopMap> read_oop_map(const StackWalker& walker, const PhysicalFrame& frame);

/// OopMap::slot_of_saved() by the stub's own map.
Address find_saved_register(const StackWalker& walker, const PhysicalFrame& stub,
                            std::uint32_t vm_register);

}  // namespace vmcore::hotspot
