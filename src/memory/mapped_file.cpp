#include "vmcore/memory/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <system_error>

#include "vmcore/base/error.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore {
namespace {

[[noreturn]] void fail_to_open(const std::filesystem::path& path, int error) {
  const bool absent = error == ENOENT || error == ENOTDIR;
  const char* remedy =
      absent ? "check the path" : "check its permissions and this process's limits";
  throw InputError(absent ? FindingKind::missing_file : FindingKind::unreadable_file,
                   fmt::format("cannot open {}: {}; {}", path.string(),
                               std::generic_category().message(error), remedy));
}

/// No program can set a file's ctime.
std::string version_of(const struct stat& status) {
  constexpr std::time_t kCoarsestClockSeconds = 2;
  if (std::time(nullptr) - status.st_ctim.tv_sec <= kCoarsestClockSeconds) return {};
  return fmt::format("{}:{}:{}:{}.{}:{}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// munmap() drops a large core's pages on one thread, which shows in the time of a whole command.
void drop_pages(std::span<std::uint8_t> mapping) noexcept {
  constexpr std::size_t kPart = 64U << 20;
  constexpr unsigned kMostThreads = 8;
  try {
    parallel_for(mapping.size() / kPart, std::min(available_cpus(), kMostThreads),
                 [&](std::size_t part, unsigned /*worker*/) {
                   madvise(&mapping[part * kPart], kPart, MADV_DONTNEED);
                 });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): munmap does the rest
  }
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) : path_(path) {
  // A core names the files to open, so look before opening: a device or a pipe could block.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) fail_to_open(path, errno);
  if (S_ISDIR(status.st_mode)) {
    throw InputError(
        FindingKind::not_a_file,
        fmt::format("{} is a directory; name a core in it, or run `triage` on it", path.string()));
  }
  if (!S_ISREG(status.st_mode)) {
    throw InputError(FindingKind::not_a_file,
                     fmt::format("{} is a pipe or a device; save its content to a "
                                 "file and name that",
                                 path.string()));
  }
  if (status.st_size != 0) map(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

MappedFile::MappedFile(const MappedFile& source, const Descriptor& content) : path_(source.path_) {
  map(content);
  version_ = source.version_;
}

void MappedFile::map(const Descriptor& content) {
  struct stat status{};
  if (!content || fstat(content.get(), &status) != 0) fail_to_open(path_, errno);
  const auto size = static_cast<std::size_t>(status.st_size);
  version_ = version_of(status);
  if (size == 0) return;
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, content.get(), 0);
  if (start == MAP_FAILED) fail_to_open(path_, errno);
  bytes_ = Bytes(static_cast<const std::uint8_t*>(start), size);
}

MappedFile::~MappedFile() {
  if (bytes_.empty()) return;
  auto* const start = const_cast<std::uint8_t*>(bytes_.data());
  drop_pages({start, bytes_.size()});
  munmap(start, bytes_.size());
}

}  // namespace vmcore
