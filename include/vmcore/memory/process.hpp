#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/memory/address_space.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore {

struct Cpu;

/// General registers, indexed by their DWARF number.
struct Registers {
  std::array<std::uint64_t, 33> general{};
  Address pc;
  Address sp;
  Address fp;
  const Cpu* cpu = nullptr;  ///< which names them
};

/// A thread sleeps in the kernel for as long as `word` holds `value`.
struct FutexWait {
  Address word;
  std::uint32_t value = 0;
};

/// No C library's record of a thread is larger.
inline constexpr std::uint64_t kPthreadBytes = 2304;

struct OsThread {
  std::int32_t tid = 0;
  Registers registers;
  Address thread_pointer;  ///< of its thread-local storage
  /// Holds the C library's record of it, and so pthread_self(), in any PID namespace. May be empty.
  AddressRange pthread;
  Bytes float_registers;  ///< in the CPU's own save format; may be empty
  std::optional<FutexWait> futex_wait;
};

struct Signal {
  int number = 0;
  int code = 0;  ///< si_code: zero or less when a process sent the signal
  Address fault_address;
  std::int32_t sender_pid = 0;
};

/// "SIGSEGV" for 11.
std::string signal_name(int number);

/// JNI's name for the library of any VM.
inline constexpr std::string_view kJniLibrary = "libjvm.so";

/// Whether a file of this name is that library, or one of those that OpenJ9 has behind it.
bool is_vm_library(std::string_view name);

struct FileMapping {
  AddressRange range;
  std::uint64_t file_offset = 0;
};

/// A file that the process had mapped: the executable, a library or data.
struct Module {
  std::string path;
  bool deleted = false;               ///< it was unlinked while the process ran
  std::vector<FileMapping> mappings;  ///< in address order
  AddressRange range;                 ///< from the first mapping to the last
  bool is_elf = false;
  std::string build_id;  ///< hexadecimal; empty if it has none

  /// A file on this machine proven to be the same build, if there is one.
  std::shared_ptr<const MappedFile> file;
  /// A file that was found for it but could not be proven the same, and is not used.
  std::string rejected_path;

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
  /// For a library, from its base, as its symbols count. For any other file, within that file.
  std::uint64_t offset_of(Address address) const;
};

/// What a core says about the process, whatever ran in it.
struct Process {
  std::shared_ptr<const MappedFile> core;
  std::shared_ptr<const Cpu> cpu;  ///< as this machine had it
  std::uint64_t page_bytes = kSmallestPageBytes;
  AddressSpace memory;
  std::int32_t pid = 0;
  std::string name;
  std::string arguments;  ///< the kernel keeps the first 80 bytes
  std::optional<Signal> signal;
  std::vector<OsThread> threads;
  std::vector<Module> modules;
  Bytes auxiliary_vector;         ///< what the kernel told the program at its start; may be empty
  std::filesystem::path sysroot;  ///< where a copy of its machine's files is; may be empty
  /// How many bytes a truncated core lacks; zero for a whole one.
  std::uint64_t bytes_cut_off = 0;

  /// The value of a key such as AT_PAGESZ.
  std::optional<std::uint64_t> auxiliary_value(std::uint64_t key) const;
  /// Finds only the modules that were there at the last index_modules().
  const Module* module_at(Address address) const;
  void index_modules();

 private:
  struct Owner {
    AddressRange range;
    std::size_t module;
  };
  std::vector<Owner> owners_;  // in address order
};

}  // namespace vmcore
