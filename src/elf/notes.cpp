#include "elf/notes.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <functional>

#include "vmcore/base/cursor.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore::elf {
namespace {

std::string_view until_nul(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

void read_thread_status(const Cursor& status, Process& process) {
  constexpr std::size_t kSignalAt = 12;
  constexpr std::size_t kTidAt = 32;
  constexpr std::size_t kRegistersAt = 112;
  OsThread thread = process.cpu->read_thread(status.from(kRegistersAt));
  thread.tid = status.from(kTidAt).read<std::int32_t>();
  const int signal = status.from(kSignalAt).read<std::int16_t>();
  if (process.threads.empty() && signal != 0) process.signal = Signal{signal};
  process.threads.push_back(thread);
}

void read_process_info(const Cursor& info, Process& process) {
  constexpr std::size_t kPidAt = 24;
  constexpr std::size_t kNameAt = 40;
  process.pid = info.from(kPidAt).read<std::int32_t>();
  Cursor names = info.from(kNameAt);
  process.name = from_utf8(until_nul(names.take(16)));
  process.arguments = from_utf8(until_nul(names.take(80)));
  while (process.arguments.ends_with(' ')) process.arguments.pop_back();
}

void read_signal_info(const Cursor& info, Process& process) {
  // gdb writes one for every thread; the first thread is the one that got the signal.
  if (process.threads.size() > 1) return;
  Signal signal{info.from(0).read<std::int32_t>(), info.from(8).read<std::int32_t>()};
  if (signal.code > 0) {
    signal.fault_address = info.from(16).read<Address>();
  } else {
    signal.sender_pid = info.from(16).read<std::int32_t>();
  }
  if (signal.number != 0) process.signal = signal;
}

void read_mapped_files(Cursor note, std::vector<NamedMapping>& mappings) {
  const auto count = note.read<std::uint64_t>();
  const auto page_size = note.read<std::uint64_t>();
  Cursor entries = note.split(std::min(count, Limits::kSegments) * 3 * kWord);
  while (!entries.at_end()) {
    FileMapping mapping{{entries.read<Address>(), entries.read<Address>()}};
    mapping.file_offset = entries.read<std::uint64_t>() * page_size;
    mappings.push_back({note.read_c_string(), mapping});
  }
}

void read_note(const Note& note, Process& process, std::vector<NamedMapping>& mappings) {
  const Cursor content(note.content);
  switch (note.type) {
    case llvm::ELF::NT_PRSTATUS:
      return read_thread_status(content, process);
    case llvm::ELF::NT_FPREGSET:
      if (!process.threads.empty()) process.threads.back().float_registers = note.content;
      return;
    case llvm::ELF::NT_PRPSINFO:
      return read_process_info(content, process);
    case llvm::ELF::NT_SIGINFO:
      return read_signal_info(content, process);
    case llvm::ELF::NT_AUXV:
      process.auxiliary_vector = note.content;
      return;
    case llvm::ELF::NT_FILE:
      return read_mapped_files(content, mappings);
    default:
      return;
  }
}

}  // namespace

NoteList split_notes(Bytes segment) {
  NoteList list;
  try {
    for (Cursor cursor(segment); !cursor.at_end();) {
      const auto header = cursor.read<llvm::ELF::Elf64_Nhdr>();
      if (header.n_namesz == 0) {
        // Some writers pad the segment, but zeros in its midst have replaced notes.
        list.whole = std::ranges::all_of(cursor.take(cursor.remaining()), std::logical_not());
        break;
      }
      const std::string_view owner = until_nul(cursor.take(align_up(header.n_namesz, 4)));
      list.notes.push_back({owner, header.n_type, cursor.take(header.n_descsz)});
      cursor.skip(std::min(align_up(header.n_descsz, 4) - header.n_descsz, cursor.remaining()));
    }
  } catch (const CorruptData&) {
    list.whole = false;
  }
  return list;
}

bool read_process_notes(Bytes segment, Process& process, std::vector<NamedMapping>& mappings) {
  const NoteList list = split_notes(segment);
  bool whole = list.whole;
  for (const Note& note : list.notes) {
    try {
      if (note.owner == "CORE") read_note(note, process, mappings);
      if (note.owner == "LINUX" && !process.threads.empty() &&
          process.cpu->read_thread_note != nullptr)
        process.cpu->read_thread_note(note.type, Cursor(note.content), process.threads.back());
    } catch (const CorruptData&) {
      whole = false;
    }
  }
  return whole;
}

}  // namespace vmcore::elf
