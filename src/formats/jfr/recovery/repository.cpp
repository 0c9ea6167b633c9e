#include "formats/jfr/recovery/repository.hpp"

#include <algorithm>
#include <unordered_set>

#include "formats/jfr/recovery/chunk_writer.hpp"

namespace vmcore::jfr {
namespace {

namespace fs = std::filesystem;

struct ChunkFile {
  fs::path path;
  std::int64_t start_ns = 0;  ///< zero if the VM had not written that yet
  bool is_open = false;
};

/// The option `repository` names a folder in which each VM makes one of its own.
fs::path own_folder(const fs::path& given, const fs::path& open_chunk) {
  std::error_code ignored;
  if (fs::is_regular_file(given, ignored)) return fs::absolute(given).parent_path();
  const fs::path inner = given / open_chunk.parent_path().filename();
  return fs::is_directory(inner, ignored) ? inner : given;
}

ChunkFile examine_chunk_file(const fs::path& path, const RecorderStatus& status) {
  ChunkFile file{path};
  Findings ignored;
  Source source(path, ignored);
  ignored.attempt("", [&] {
    if (const auto chunk = ChunkReader(source, ignored).next())
      file.start_ns = chunk->header.clock.start_ns;
  });
  file.is_open = file.start_ns != 0 ? file.start_ns == status.start_ns
                                    : path.filename() == fs::path(status.open_chunk).filename();
  return file;
}

/// Oldest first, and the open one last.
std::vector<ChunkFile> list_chunk_files(const fs::path& folder, const RecorderStatus& status) {
  std::vector<ChunkFile> files;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    const fs::path& path = each->path();
    if (path.extension() == ".jfr" || path.extension() == ".part")
      files.push_back(examine_chunk_file(path, status));
  }
  if (error) {
    throw InputError(
        "missing_repository",
        fmt::format("cannot list {}: {}; the VM's repository was {}", folder.string(),
                    error.message(), fs::path(status.open_chunk).parent_path().string()));
  }
  if (std::ranges::none_of(files, &ChunkFile::is_open)) {
    throw InputError("wrong_repository",
                     fmt::format("{} does not hold the chunk that this VM was writing, {}; name "
                                 "that file's folder, or leave out --repository",
                                 folder.string(), status.open_chunk));
  }
  // Later chunks are of a process that went on after its snapshot, or an earlier recovery.
  std::erase_if(files, [&](const ChunkFile& file) { return file.start_ns > status.start_ns; });
  std::ranges::sort(files, {}, [&](const ChunkFile& file) {
    const bool has_own_name = file.path.filename() == fs::path(status.open_chunk).filename();
    return std::tuple(file.is_open, file.start_ns, !has_own_name, file.path);
  });
  // So is a second file with the same start.
  const auto copies = std::ranges::unique(files, [](const ChunkFile& left, const ChunkFile& right) {
    return left.start_ns == right.start_ns && left.start_ns != 0;
  });
  files.erase(copies.begin(), copies.end());
  return files;
}

}  // namespace

std::uint64_t join_repository(const fs::path& folder, const RecorderStatus& status,
                              const Salvage& salvage, const FlightRecorder& recorder,
                              OutputFile& out, Findings& findings) {
  std::unordered_set<std::string_view> only_in_memory;
  for (const Salvage::RawEvent& event : salvage.events) only_in_memory.insert(as_text(event.bytes));
  ChunkWriter open(salvage, {status.start_ns, status.start_ticks, status.ticks_per_second},
                   findings);

  for (const ChunkFile& file : list_chunk_files(own_folder(folder, status.open_chunk), status)) {
    if (std::error_code absent; fs::equivalent(file.path, out.path(), absent)) {
      throw InputError(
          "cannot_write",
          fmt::format("cannot write {}: it is a chunk of the repository; choose another name",
                      out.path().string()));
    }
    if (fs::is_empty(file.path)) continue;
    // That the open chunk is unfinished is what this mends.
    Findings expected;
    Findings& damage = file.is_open ? expected : findings;
    Source source(file.path, damage);
    std::optional<Chunk> chunk;
    findings.attempt("a chunk", [&] { chunk = ChunkReader(source, damage).next(); });
    if (!chunk) continue;
    chunk->for_each_record(findings, [&](const Record& record) {
      only_in_memory.erase(as_text(chunk->bytes.subspan(record.offset, record.size)));
    });
    const bool is_whole = chunk->header.is_finished && chunk->header.size == chunk->bytes.size();
    if (file.is_open) {
      if (chunk->bytes.size() < chunk->header.size) findings.add_all(expected);
      open.add_chunk(*chunk);
    } else if (is_whole) {
      out.append(as_text(chunk->bytes));
    } else {
      ChunkWriter mended(salvage, chunk->header.clock, findings);
      mended.add_chunk(*chunk);
      out.append(as_text(mended.finish(recorder)));
    }
  }
  std::uint64_t added = 0;
  for (const Salvage::RawEvent& event : salvage.events) {
    if (!only_in_memory.contains(as_text(event.bytes))) continue;
    open.add_event(event.bytes);
    ++added;
  }
  out.append(as_text(open.finish(recorder)));
  return added;
}

}  // namespace vmcore::jfr
