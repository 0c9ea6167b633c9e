#pragma once

#include <string_view>
#include <vector>

#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

struct Note {
  std::string_view owner;
  std::uint32_t type = 0;
  Bytes content;
};

struct NoteList {
  std::vector<Note> notes;
  bool whole = true;
};

/// Unlike LLVM's iterator, this keeps the notes before a cut, and works on bytes from memory.
NoteList split_notes(Bytes segment);

struct NamedMapping {
  std::string_view path;
  FileMapping mapping;
};

/// Adds the threads, the signal and the mapped files that a core's notes describe. Returns false
/// if some are cut or damaged.
bool read_process_notes(Bytes segment, Process& process, std::vector<NamedMapping>& mappings);

}  // namespace vmcore::elf
