#include <archive.h>

#include "elf/file_kind.hpp"
#include "elf/scratch_file.hpp"
#include "vmcore/base/core_limits.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/core_file.hpp"

namespace vmcore::elf {
namespace {

/// The content of a file that may be compressed, a block at a time.
class Decompressor {
 public:
  explicit Decompressor(Bytes packed) : reader_(archive_read_new(), archive_read_free) {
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

  /// Empty at the end, and after a failure.
  Bytes next() {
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

  std::uint64_t consumed() const { return archive_filter_bytes(reader_.get(), -1); }
  const std::string& failure() const { return failure_; }

 private:
  static constexpr std::size_t kBlock = 1U << 20;

  void note_failure() {
    if (archive_errno(reader_.get()) == ENOMEM) throw std::bad_alloc();
    const char* reason = archive_error_string(reader_.get());
    failure_ = reason != nullptr ? reason : "truncated input";
  }

  std::unique_ptr<archive, int (*)(archive*)> reader_;
  std::vector<std::uint8_t> block_ = std::vector<std::uint8_t>(kBlock);
  bool has_more_ = false;
  std::string failure_;
};

std::shared_ptr<const MappedFile> unpack(const MappedFile& packed, Findings& findings,
                                         Progress progress, const Log& log) {
  const std::string path = packed.path().string();
  Decompressor content(packed.bytes());
  Bytes block = content.next();
  if (block.empty() && !content.failure().empty()) {
    throw InputError("damaged_compression",
                     fmt::format("{} is compressed, and cut short or damaged at its start ({}); "
                                 "copy it again",
                                 path, content.failure()));
  }
  require_supported_core(path, block);

  ScratchFile scratch(path);
  ProgressBar bar(progress, "Unpacking", packed.bytes().size());
  for (std::uint64_t consumed = 0; !block.empty(); block = content.next()) {
    if (scratch.size() + block.size() > CoreLimits::kUnpackedBytes) {
      throw InputError("too_large",
                       fmt::format("{} unpacks to more than the limit of {}; if it really is "
                                   "that large, unpack it yourself",
                                   path, human_bytes(CoreLimits::kUnpackedBytes)));
    }
    scratch.append(block);
    bar.advance(content.consumed() - consumed);
    consumed = content.consumed();
  }
  log("unpacked {}, which takes {} in {}", human_bytes(scratch.size()),
      human_bytes(scratch.stored_bytes()), scratch.folder().string());
  if (!content.failure().empty()) {
    findings.add({"damaged_compression", Severity::inconclusive, Address(),
                  fmt::format("the compressed data is cut short or damaged after {} of the core "
                              "({}); copy it again",
                              human_bytes(scratch.size()), content.failure())});
  }
  if (scratch.is_in_memory()) {
    findings.add({"unpacked_in_memory", Severity::note, Address(),
                  fmt::format("the unpacked core takes {} of memory, because {} is a tmpfs; set "
                              "TMPDIR to a folder on a disk to avoid that",
                              human_bytes(scratch.stored_bytes()), scratch.folder().string())});
  }
  return std::make_shared<MappedFile>(packed.path(), scratch.finish());
}

}  // namespace

std::shared_ptr<const MappedFile> map_core(const std::filesystem::path& path, Findings& findings,
                                           Progress progress, const Log& log) {
  auto file = std::make_shared<const MappedFile>(path);
  if (file->bytes().empty() || starts_like_elf(file->bytes())) return file;
  return unpack(*file, findings, progress, log);
}

}  // namespace vmcore::elf
