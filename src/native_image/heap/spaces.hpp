#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

/// The ends of a list of chunks. Null if it is empty.
struct ChunkList {
  Address first;
  Address last;
};

/// A genscavenge.Space.
struct Space {
  std::string name;
  RegionKind kind = RegionKind::old;
  bool is_to_space = false;  ///< a collection copies into it, and it is empty at any other time
  ChunkList aligned;
  ChunkList unaligned;
};

/// Throws CorruptData.
std::vector<Space> read_spaces(const Vm& vm);

/// The first of each list of eden's chunks from which newer VMs cut TLABs. They are in no space.
std::vector<Address> shared_eden_chunks(const Vm& vm);

}  // namespace vmcore::native_image
