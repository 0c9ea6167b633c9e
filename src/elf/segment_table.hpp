#pragma once

#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/address_space.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::elf {

/// What a core's program headers say. No byte of the file is in two of its parts.
struct SegmentTable {
  std::vector<Segment> memory;
  std::vector<Bytes> notes;
  bool notes_whole = true;
  std::uint64_t bytes_cut_off = 0;
};

/// `core` must start with a whole ELF header. Throws InputError if the table itself is lost.
SegmentTable read_segment_table(const MappedFile& core, Findings& findings);

}  // namespace vmcore::elf
