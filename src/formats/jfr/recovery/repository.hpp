#pragma once

#include <filesystem>

#include "formats/jfr/recovery/salvage.hpp"

namespace vmcore::jfr {

struct ChunkFile {
  std::filesystem::path path;
  std::int64_t start_ns = 0;  ///< zero if the VM had not written that yet
  bool is_open = false;
};

/// The chunks in `folder`, oldest first, and the open one last. Throws InputError if the folder is
/// not this VM's repository, or if `output` is one of its chunks.
std::vector<ChunkFile> list_repository(const std::filesystem::path& folder,
                                       const RecorderStatus& status,
                                       const std::filesystem::path& output);

/// Writes the chunks, and finishes the open one with the events that none of them has. Returns how
/// many those are.
std::uint64_t join_repository(const std::vector<ChunkFile>& files, const RecorderStatus& status,
                              const Salvage& salvage, const FlightRecorder& recorder,
                              const std::function<void(Bytes)>& write, Findings& findings);

}  // namespace vmcore::jfr
