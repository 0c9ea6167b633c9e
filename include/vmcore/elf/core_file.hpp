#pragma once

#include <filesystem>

#include "vmcore/base/finding.hpp"
#include "vmcore/base/log.hpp"
#include "vmcore/base/progress.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

/// Where to look for the files that the process had mapped, besides their recorded paths.
struct FileSearch {
  std::filesystem::path sysroot;  ///< a copy of the other machine's or container's root
  std::filesystem::path libjvm;   ///< libjvm.so, or a JDK folder that holds it
};

/// Maps a core, after unpacking it into a temporary file if it is packed. Throws InputError.
std::shared_ptr<const MappedFile> map_core(const std::filesystem::path& path, Findings& findings,
                                           Progress progress = Progress::hidden,
                                           const Log& log = {});

/// Such as "a core", if the file is one in any form that map_core() reads, or is of a kind that
/// fills a core's gaps. Empty for any other file.
std::string_view describe_as_input(const MappedFile& file);

/// Reads an ELF core, and fills what it leaves out from files proven to be the same build.
/// Throws InputError, saying what the file is, if it is not a supported core.
Process read_core(std::shared_ptr<const MappedFile> core, const FileSearch& search,
                  Findings& findings, const Log& log = {});

/// "the core is cut short: 1.2 GiB of 3.0 GiB is missing".
std::string describe_truncation(const Process& process);

}  // namespace vmcore::elf
