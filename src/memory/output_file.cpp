#include "vmcore/memory/output_file.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>
#include <random>
#include <utility>

#include "vmcore/base/error.hpp"

namespace vmcore {
namespace {

/// A file system finds room for this much at once far faster than block by block.
constexpr std::uint64_t kReservedBytes = 1U << 26;

bool is_core_file(const std::filesystem::path& path) {
  Elf64_Ehdr header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code absent;
  const std::filesystem::file_status status = std::filesystem::status(path_, absent);
  if (exists(status) && !is_regular_file(status)) fail("it is not a regular file");
  if (exists(status) && is_core_file(path_)) fail("it is a core");
  if (!path_.has_filename()) fail("it is not a file name");

  const std::filesystem::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
  temporary_ = folder / fmt::format(".vmcore-analyze-{:08x}", std::random_device()());
  constexpr mode_t kOwnerOnly = 0600;
  file_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kOwnerOnly));
  if (!file_ && errno == EOPNOTSUPP) {
    // Network file systems have no files without a name.
    file_ =
        Descriptor(open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kOwnerOnly));
    is_named_ = static_cast<bool>(file_);
  }
  if (!file_) fail_with_errno();
}

OutputFile::~OutputFile() {
  if (is_named_) unlink(temporary_.c_str());
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno != EINTR) fail_with_errno();
    if (written <= 0) continue;
    bytes.remove_prefix(written);
    offset += written;
  }
}

void OutputFile::append(std::string_view bytes) {
  write_at(appended_, bytes);
  const std::uint64_t before = std::exchange(appended_, appended_ + bytes.size());
  // Only a hint. On a disk that is nearly full it takes all the room, so it has to come after the
  // write, and begin where the next one does.
  if (appended_ / kReservedBytes != before / kReservedBytes)
    fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(appended_), kReservedBytes);
}

void OutputFile::commit() {
  // Gives back the room that was reserved past the end.
  if (struct stat status{};
      appended_ >= kReservedBytes &&
      (fstat(file_.get(), &status) != 0 || ftruncate(file_.get(), status.st_size) != 0))
    fail_with_errno();
  if (!is_named_) {
    const std::string nameless = fmt::format("/proc/self/fd/{}", file_.get());
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      fail_with_errno();
    is_named_ = true;
  }
  if (rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno();
  is_named_ = false;
}

void OutputFile::fail(std::string_view reason) const {
  throw InputError("cannot_write", fmt::format("cannot write {}: {}; choose another place",
                                               path_.string(), reason));
}

void OutputFile::fail_with_errno() const {
  fail(std::generic_category().message(errno));
}

}  // namespace vmcore
