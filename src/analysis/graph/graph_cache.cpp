#include "analysis/graph/graph_cache.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cstdlib>

#include "base/fast_hash.hpp"
#include "base/scratch_space.hpp"
#include "vmcore/base/cursor.hpp"

namespace vmcore {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".graph";
constexpr std::size_t kArrays = 7;
constexpr std::size_t kHashedAtOnce = 1U << 20;

/// The arrays follow it, each at a multiple of 8 bytes, and a checksum of it all ends the file.
struct CacheHeader {
  std::uint64_t used_bytes;
  Address base;
  std::array<std::uint64_t, kArrays> array_bytes;
};

template <class Arrays, class Visit>
void for_each_array(Arrays& arrays, const Visit& visit) {
  visit(0, arrays.index.is_chunk_used);
  visit(1, arrays.index.words);
  visit(2, arrays.tree.dominators);
  visit(3, arrays.tree.low_words);
  visit(4, arrays.tree.high_words);
  visit(5, arrays.tree.is_shared);
  visit(6, arrays.tree.leads_to_shared);
}

/// Empty if the user has no place for caches, or others could write to it.
fs::path cache_folder(bool may_create) {
  const auto absolute = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path(value != nullptr && *value == '/' ? value : "");
  };
  fs::path folder = absolute("XDG_CACHE_HOME");
  if (folder.empty() && !absolute("HOME").empty()) folder = absolute("HOME") / ".cache";
  if (folder.empty()) return {};
  for (const char* step : {"", "vmcore-analyze", "graphs"}) {
    folder /= step;
    if (may_create) mkdir(folder.c_str(), S_IRWXU);
  }
  struct stat status{};
  const bool is_private = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private ? folder : fs::path();
}

std::string file_name_for(const std::string& key) {
  return fmt::format("{:016x}{}", fast_hash(key), kExtension);
}

/// The file's content, in the pieces that are hashed one by one.
std::vector<std::string_view> pieces_of(const CacheHeader& header, const GraphArrays& arrays) {
  std::vector<std::string_view> pieces{{reinterpret_cast<const char*>(&header), sizeof header}};
  for_each_array(arrays, [&](std::size_t /*index*/, auto array) {
    static constexpr std::array<char, kWord> kPadding{};
    const std::string_view bytes(reinterpret_cast<const char*>(array.data()), array.size_bytes());
    for (std::size_t at = 0; at < bytes.size(); at += kHashedAtOnce)
      pieces.push_back(bytes.substr(at, kHashedAtOnce));
    pieces.emplace_back(kPadding.data(), -bytes.size() % kWord);
  });
  return pieces;
}

/// The key takes part, so a file under another's name is as bad as a damaged one.
std::uint64_t checksum_of(const std::string& key, std::span<const std::uint64_t> piece_hashes) {
  return fast_hash({reinterpret_cast<const char*>(piece_hashes.data()), piece_hashes.size_bytes()},
                   fast_hash(key, 1));
}

/// Returns whether a file of this size then keeps the cache within its bounds.
bool make_room_for(std::uint64_t bytes, const fs::path& folder, const Descriptor& on_disk) {
  constexpr std::uint64_t kMostBytes = 16ULL << 30;
  constexpr std::uint64_t kPartsOfDisk = 4;
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> files;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::error_code is_gone;
    const std::uint64_t size = entry.file_size(is_gone);
    if (is_gone || entry.path().extension() != kExtension) continue;
    files.emplace_back(entry.last_write_time(is_gone), size, entry.path());
    total += size;
  }
  const std::uint64_t most =
      std::min(kMostBytes, disk_room(on_disk.get()) / kPartsOfDisk + total / kPartsOfDisk);
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  if (bytes > std::min<std::uint64_t>(most, file_size.rlim_cur)) return false;
  std::ranges::sort(files);
  for (const auto& [used, size, path] : files) {
    if (total + bytes <= most) break;
    unlink(path.c_str());
    total -= size;
  }
  return true;
}

void store(const std::string& key, const GraphArrays& arrays) {
  const fs::path folder = cache_folder(true);
  // Without a name until it is whole, so that a run which is killed leaves nothing.
  const Descriptor file(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR));
  CacheHeader header{arrays.used_bytes, arrays.index.base, {}};
  for_each_array(arrays, [&](std::size_t index, auto array) {
    header.array_bytes.at(index) = array.size_bytes();
  });
  const std::vector<std::string_view> pieces = pieces_of(header, arrays);
  std::uint64_t bytes = kWord;
  for (const std::string_view piece : pieces) bytes += piece.size();
  if (!file || !make_room_for(bytes, folder, file)) return;
  fallocate(file.get(), 0, 0, static_cast<off_t>(bytes));
  std::vector<std::uint64_t> hashes;
  for (const std::string_view piece : pieces) {
    hashes.push_back(fast_hash(piece));
    if (!file.write_all(piece)) return;
  }
  const std::uint64_t checksum = checksum_of(key, hashes);
  if (!file.write_all({reinterpret_cast<const char*>(&checksum), sizeof checksum})) return;
  const fs::path name = folder / file_name_for(key);
  unlink(name.c_str());
  linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file.get()).c_str(), AT_FDCWD, name.c_str(),
         AT_SYMLINK_FOLLOW);
}

}  // namespace

std::optional<CachedGraph> load_cached_graph(const std::string& key, unsigned jobs) {
  const fs::path folder = cache_folder(false);
  const fs::path name = folder / file_name_for(key);
  CachedGraph cached;
  if (folder.empty() ||
      !Findings().attempt("the cache", [&] { cached.file = std::make_unique<MappedFile>(name); }))
    return std::nullopt;
  CacheHeader header{};
  const bool is_whole = Findings().attempt("the cache", [&] {
    Cursor content(cached.file->bytes());
    header = content.read<CacheHeader>();
    for_each_array(cached.arrays, [&]<class T>(std::size_t index, std::span<const T>& array) {
      const Bytes bytes = content.take(header.array_bytes.at(index));
      content.skip(-bytes.size() % kWord);
      array = {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    });
    content.skip(kWord);
  });
  if (!is_whole) return std::nullopt;
  cached.arrays.used_bytes = header.used_bytes;
  cached.arrays.index.base = header.base;
  const std::vector<std::string_view> pieces = pieces_of(header, cached.arrays);
  std::vector<std::uint64_t> hashes(pieces.size());
  parallel_for(pieces.size(), jobs, [&](std::size_t index, unsigned /*worker*/) {
    hashes[index] = fast_hash(pieces[index]);
  });
  if (checksum_of(key, hashes) != load<std::uint64_t>(cached.file->bytes().last(kWord).data()))
    return std::nullopt;
  utimensat(AT_FDCWD, name.c_str(), nullptr, 0);
  return cached;
}

void store_cached_graph(const std::string& key, const GraphArrays& arrays) noexcept {
  try {
    store(key, arrays);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run builds it again
  }
}

}  // namespace vmcore
