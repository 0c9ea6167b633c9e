#include "formats/jfr/recovery/repository.hpp"

#include <algorithm>
#include <unordered_set>

#include "formats/jfr/recovery/chunk_writer.hpp"
#include "vmcore/formats/output_file.hpp"

namespace vmcore::jfr {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

std::vector<ChunkFile> list_repository(const fs::path& folder, const RecorderStatus& status,
                                       const fs::path& output) {
  const fs::path own = own_folder(folder, status.open_chunk);
  std::vector<ChunkFile> files;
  std::error_code error;
  for (fs::directory_iterator each(own, error), end; !error && each != end; each.increment(error)) {
    const fs::path& path = each->path();
    if (path.extension() == ".jfr" || path.extension() == ".part")
      files.push_back(examine_chunk_file(path, status));
  }
  if (error) {
    throw InputError(
        FindingKind::missing_repository,
        fmt::format("cannot list {}: {}; the VM's repository was {}", own.string(), error.message(),
                    fs::path(status.open_chunk).parent_path().string()));
  }
  if (std::ranges::none_of(files, &ChunkFile::is_open)) {
    throw InputError(FindingKind::wrong_repository,
                     fmt::format("{} does not hold the chunk that this VM was writing, {}; name "
                                 "that file's folder, or leave out --repository",
                                 own.string(), status.open_chunk));
  }
  std::ranges::sort(files, {}, [&](const ChunkFile& file) {
    const bool has_own_name = file.path.filename() == fs::path(status.open_chunk).filename();
    return std::tuple(file.is_open, file.start_ns, !has_own_name, file.path);
  });
  // A second file with the same start is an earlier recovery.
  const auto copies = std::ranges::unique(files, [](const ChunkFile& left, const ChunkFile& right) {
    return left.start_ns == right.start_ns && left.start_ns != 0;
  });
  files.erase(copies.begin(), copies.end());
  for (const ChunkFile& file : files) {
    if (fs::equivalent(file.path, output, error))
      refuse_to_write(output, "it is a chunk of the repository");
  }
  // Later chunks are of a process that went on after its snapshot.
  std::erase_if(files, [&](const ChunkFile& file) { return file.start_ns > status.start_ns; });
  return files;
}

std::uint64_t join_repository(const std::vector<ChunkFile>& files, const RecorderStatus& status,
                              const Salvage& salvage, const FlightRecorder& recorder,
                              const std::function<void(Bytes)>& write, Findings& findings) {
  std::unordered_set<std::string_view> only_in_memory;
  for (const Salvage::RawEvent& event : salvage.events) only_in_memory.insert(as_text(event.bytes));
  ChunkWriter open(salvage, {status.start_ns, status.start_ticks, status.ticks_per_second},
                   findings);

  for (const ChunkFile& file : files) {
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
      write(chunk->bytes);
    } else {
      ChunkWriter mended(salvage, chunk->header.clock, findings);
      mended.add_chunk(*chunk);
      write(mended.finish(recorder));
    }
  }
  std::uint64_t added = 0;
  for (const Salvage::RawEvent& event : salvage.events) {
    if (!only_in_memory.contains(as_text(event.bytes))) continue;
    open.add_event(event.bytes);
    ++added;
  }
  write(open.finish(recorder));
  return added;
}

}  // namespace vmcore::jfr
