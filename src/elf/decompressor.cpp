#include "elf/decompressor.hpp"

#include <archive.h>

#include <cerrno>

namespace vmcore::elf {

Decompressor::Decompressor(Bytes packed) : reader_(archive_read_new(), archive_read_free) {
  if (!reader_) throw std::bad_alloc();
  archive_read_support_filter_zstd(reader_.get());
  archive_read_support_filter_lz4(reader_.get());
  archive_read_support_filter_xz(reader_.get());
  archive_read_support_filter_gzip(reader_.get());
  archive_read_support_format_raw(reader_.get());
  archive_read_support_format_empty(reader_.get());
  if (archive_read_open_memory2(reader_.get(), packed.data(), packed.size(), kBlock) < 0) {
    note_failure();
    return;
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader_.get(), &entry);
  has_more_ = status == ARCHIVE_OK;
  if (status < 0) note_failure();
}

Bytes Decompressor::next() {
  // A read that fails loses all that it had gathered, so each is small.
  constexpr std::size_t kStep = 1U << 16;
  std::size_t size = 0;
  while (has_more_ && size < kBlock) {
    const la_ssize_t count =
        archive_read_data(reader_.get(), &block_[size], std::min(kStep, kBlock - size));
    has_more_ = count > 0;
    if (count > 0) size += count;
    if (count < 0) note_failure();
  }
  return Bytes(block_).first(size);
}

std::uint64_t Decompressor::consumed() const {
  return archive_filter_bytes(reader_.get(), -1);
}

void Decompressor::note_failure() {
  if (archive_errno(reader_.get()) == ENOMEM) throw std::bad_alloc();
  const char* reason = archive_error_string(reader_.get());
  failure_ = reason != nullptr ? reason : "truncated input";
}

}  // namespace vmcore::elf
