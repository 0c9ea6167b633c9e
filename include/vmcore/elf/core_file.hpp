#pragma once

#include <filesystem>

#include <set>
#include "vmcore/base/finding.hpp"
#include "vmcore/base/log.hpp"
#include "vmcore/base/progress.hpp"
#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

/// How to prove that a file is a class archive which the VM had mapped.
struct ArchiveFormat {
  bool (*has_name)(std::string_view path);
  /// Nothing for any other kind of file.
  std::optional<std::uint64_t> (*identity)(Bytes file);
  /// The identities of those that the VM in `libjvm` has opened.
  std::set<std::uint64_t> (*opened)(const AddressSpace& memory, const LoadedImage& libjvm);
};

/// Where to look for the files that the process had mapped, besides their recorded paths.
struct FileSearch {
  std::filesystem::path sysroot;  ///< a copy of the other machine's or container's root
  std::filesystem::path libjvm;   ///< libjvm.so, or a JDK folder that holds it
  std::vector<const ArchiveFormat*> archive_formats;
};

/// `file` itself, or its content in a temporary file if it is packed. Throws InputError.
std::shared_ptr<const MappedFile> unpack_core(std::shared_ptr<const MappedFile> file,
                                              Findings& findings,
                                              Progress progress = Progress::hidden,
                                              const Log& log = {});

bool is_class_archive(Bytes start);

/// Such as "a core", if the file is one in any form that unpack_core() reads, or is of a kind that
/// fills a core's gaps. Empty for any other file.
std::string_view describe_as_input(const MappedFile& file);

/// Reads an ELF core, and fills what it leaves out from files proven to be the same build.
/// Throws InputError, saying what the file is, if it is not a supported core.
Process read_core(std::shared_ptr<const MappedFile> core, const FileSearch& search,
                  Findings& findings, const Log& log = {});

/// "the core is cut short: 1.2 GiB of 3.0 GiB is missing".
std::string describe_truncation(const Process& process);

}  // namespace vmcore::elf
