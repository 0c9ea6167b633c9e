#include "formats/jfr/source.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "formats/jfr/limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::jfr {

Source::Source(const std::filesystem::path& path, Findings& findings)
    : name_(path.string()), findings_(findings), file_(path) {
  start(file_->bytes());
}

Source::Source(Bytes bytes, Findings& findings) : name_("the recording"), findings_(findings) {
  start(bytes);
}

void Source::start(Bytes bytes) {
  if (bytes.empty() || as_text(bytes).starts_with(kMagic)) {
    ahead_ = bytes;
  } else {
    packed_.emplace(bytes, name_);
  }
}

Bytes Source::peek(std::uint64_t count) {
  if (packed_ && ahead_.size() < count) unpack(count);
  return ahead_.first(std::min<std::uint64_t>(count, ahead_.size()));
}

void Source::unpack(std::uint64_t count) {
  while (ahead_.size() < count) {
    const bool is_full = ahead_.size() >= RecordingLimits::kUnpackedChunkBytes;
    const Bytes block = is_full ? Bytes() : packed_->next();
    if (block.empty()) {
      if (is_full) {
        findings_.add({FindingKind::too_large, Severity::inconclusive, Address(),
                       fmt::format("a chunk unpacks to more than the limit of {}; unpack {} first",
                                   human_bytes(RecordingLimits::kUnpackedChunkBytes), name_)});
      } else if (!packed_->early_end().empty()) {
        findings_.add(
            {FindingKind::damaged_compression, Severity::inconclusive, Address(),
             fmt::format("the compressed data {}; copy {} again", packed_->early_end(), name_)});
      }
      packed_.reset();
      return;
    }
    unpacked_.erase(unpacked_.begin(), unpacked_.end() - std::ssize(ahead_));
    unpacked_.insert(unpacked_.end(), block.begin(), block.end());
    ahead_ = unpacked_;
  }
}

void Source::consume(std::uint64_t count) {
  if (file_ && unpacked_.empty()) {
    // Pages that were read would otherwise count as this process's memory until it ends.
    const std::uint64_t page = getpagesize();
    const std::uint64_t first = offset_ / page * page;
    const std::uint64_t size = (offset_ + count) / page * page - first;
    if (size != 0) madvise(const_cast<std::uint8_t*>(&file_->bytes()[first]), size, MADV_DONTNEED);
  }
  ahead_ = ahead_.subspan(count);
  offset_ += count;
}

}  // namespace vmcore::jfr
