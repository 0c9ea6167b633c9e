#pragma once

#include <filesystem>

#include "vmcore/base/finding.hpp"
#include "vmcore/layout/field_table.hpp"

// OpenJ9 describes its own structures in a blob: the file j9ddr.dat, which it loads as it starts.
namespace vmcore::openj9 {

/// Whether `bytes` start with a blob's header.
bool starts_like_ddr(Bytes bytes);

/// Reads a blob of either byte order. A constant is named "Structure::NAME". `origin` is where the
/// bytes lie in a process. Throws CorruptData.
FieldTable read_ddr(Bytes blob, Address origin = {});

/// The table in `file`, with what the structs file `structs` supplies, if that is not empty.
/// Nothing if `file` is no blob. Throws InputError if it is a damaged one, or cannot be opened.
std::optional<FieldTable> read_ddr_file(const std::filesystem::path& file,
                                        const std::filesystem::path& structs, Findings& findings);

}  // namespace vmcore::openj9
