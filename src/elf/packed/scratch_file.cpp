#include "elf/packed/scratch_file.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "base/scratch_space.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {
namespace {

bool is_zero_page(Bytes page) {
  static constexpr std::array<std::uint8_t, kSmallestPageBytes> kZeros{};
  return std::memcmp(page.data(), kZeros.data(), page.size()) == 0;
}

}  // namespace

ScratchFile::ScratchFile(std::filesystem::path source)
    : source_(std::move(source)), folder_(scratch_folder()), file_(open_scratch_file()) {
  if (!file_) fail(errno);
}

void ScratchFile::append(Bytes bytes) {
  if (disk_room(file_.get()) < bytes.size()) fail(ENOSPC);
  std::size_t pending = 0;  // where the pages that are still to be stored begin
  for (std::size_t at = 0; at < bytes.size(); at += kSmallestPageBytes) {
    const Bytes page = bytes.subspan(at, std::min(kSmallestPageBytes, bytes.size() - at));
    if (!is_zero_page(page)) continue;
    store(bytes.subspan(pending, at - pending), size_ + pending);
    pending = at + page.size();
  }
  store(bytes.subspan(pending), size_ + pending);
  size_ += bytes.size();
}

const Descriptor& ScratchFile::finish() {
  if (ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) fail(errno);
  return file_;
}

bool ScratchFile::is_in_memory() const {
  struct statfs disk{};
  return fstatfs(file_.get(), &disk) == 0 && disk.f_type == TMPFS_MAGIC;
}

void ScratchFile::store(Bytes bytes, std::uint64_t offset) {
  if (bytes.empty()) return;
  if (lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET) < 0 ||
      !file_.write_all(as_text(bytes))) {
    fail(errno);
  }
  stored_ += bytes.size();
}

void ScratchFile::fail(int error) const {
  throw InputError(
      FindingKind::cannot_unpack,
      fmt::format("cannot unpack {} in {}: {}{}; set TMPDIR to a folder with more room",
                  source_.string(), folder_.string(), std::generic_category().message(error),
                  stored_ == 0 ? "" : fmt::format(", after {}", human_bytes(stored_))));
}

}  // namespace vmcore::elf
