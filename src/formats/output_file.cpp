#include "vmcore/formats/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>
#include <utility>

#include "vmcore/base/error.hpp"
#include "vmcore/elf/core_file.hpp"

namespace vmcore {
namespace {

/// A file system finds room for this much at once far faster than block by block.
constexpr std::uint64_t kReservedBytes = 1U << 26;

}  // namespace

bool is_standard_output(const std::filesystem::path& path) {
  return path == "-" || path == "/dev/stdout";
}

std::string name_of_output(const std::filesystem::path& path) {
  return is_standard_output(path) ? "standard output" : path.string();
}

void refuse_to_write(const std::filesystem::path& path, std::string_view reason) {
  throw InputError(
      FindingKind::cannot_write,
      fmt::format("cannot write {}: {}; choose another place", name_of_output(path), reason));
}

void require_expendable(const std::filesystem::path& path) {
  const std::filesystem::path file = is_standard_output(path) ? "/dev/stdout" : path;
  std::error_code absent;
  const std::filesystem::file_status status = std::filesystem::status(file, absent);
  if (!is_regular_file(status)) {
    if (exists(status) && !is_standard_output(path))
      refuse_to_write(path, "it is not a regular file");
    return;
  }
  std::string_view content;
  try {
    content = elf::describe_as_input(MappedFile(file));
  } catch (const InputError&) {
    content = "unreadable, and may be a core";
  }
  if (!content.empty()) refuse_to_write(path, fmt::format("it is {}", content));
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  require_expendable(path_);
  is_standard_output(path_) ? open_standard_output() : open_nameless_file();
}

void OutputFile::open_standard_output() {
  // The core's bytes could drive the terminal.
  if (isatty(STDOUT_FILENO) != 0) refuse_to_write(path_, "it is a terminal");
  file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  if (!file_) fail_with_errno();
}

void OutputFile::open_nameless_file() {
  if (!path_.has_filename()) refuse_to_write(path_, "it is not a file name");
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

void OutputFile::append(std::string_view bytes) {
  if (!file_.write_all(bytes)) fail_with_errno();
  if (temporary_.empty()) return;
  const std::uint64_t before = std::exchange(appended_, appended_ + bytes.size());
  // Only a hint. On a disk that is nearly full it takes all the room, so it has to come after the
  // write, and begin where the next one does.
  if (appended_ / kReservedBytes != before / kReservedBytes)
    fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(appended_), kReservedBytes);
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  // Gives back the room that was reserved past the end.
  if (struct stat status{};
      appended_ >= kReservedBytes &&
      (fstat(file_.get(), &status) != 0 || ftruncate(file_.get(), status.st_size) != 0))
    fail_with_errno();
  // A power cut must not leave an empty file where a whole one was.
  if (std::error_code absent; std::filesystem::exists(path_, absent) && fsync(file_.get()) != 0)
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

void OutputFile::fail_with_errno() const {
  refuse_to_write(path_, std::generic_category().message(errno));
}

}  // namespace vmcore
