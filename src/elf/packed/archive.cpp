#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "elf/packed/layer.hpp"

namespace vmcore::elf {
namespace {

using ArchiveReader = std::unique_ptr<archive, decltype(&archive_read_free)>;
using ArchiveSetUp = int (*)(archive*);

/// Null if the file does not fit the format.
ArchiveReader open_archive(Bytes file, ArchiveSetUp set_up) {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  set_up(reader.get());
  if (archive_read_open_memory2(reader.get(), file.data(), file.size(), Layer::kBlock) < 0)
    reader.reset();
  return reader;
}

/// The next entry that is not a folder, or one of the notes that macOS adds. Null at the end.
archive_entry* next_archived_file(archive* reader) {
  // A name that this locale cannot spell is a warning, and null.
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader, &entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return nullptr;
    const char* name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFDIR &&
        (name == nullptr || !std::string_view(name).starts_with("__MACOSX/"))) {
      return entry;
    }
  }
}

class ArchivedFile final : public Layer {
 public:
  /// `reader` stands at the start of the content.
  ArchivedFile(Layer& file, ArchiveReader reader, bool may_be_cut)
      : file_(file), reader_(std::move(reader)), may_be_cut_(may_be_cut) {}

 private:
  void fill(Room& room) override {
    // A read that fails loses all that it had gathered, so each is small.
    constexpr std::size_t kStep = 1U << 16;
    const la_ssize_t count =
        archive_read_data(reader_.get(), room.data(), std::min(kStep, room.size()));
    if (count < 0) return note_failure();
    if (count == 0) return end();
    room = room.subspan(count);
    follow_reader();
  }

  /// The reader has the file's bytes already; this is for the progress bar.
  void follow_reader() {
    const auto position = static_cast<std::size_t>(archive_filter_bytes(reader_.get(), -1));
    if (position <= position_) return;
    file_.consume(std::min(position - position_, file_.peek().size()));
    position_ = position;
  }

  void note_failure() {
    if (archive_errno(reader_.get()) == ENOMEM) throw std::bad_alloc();
    // libarchive tells a cut from damage only by its words.
    const char* words = archive_error_string(reader_.get());
    const std::string reason = words != nullptr ? words : "truncated";
    const bool lacks_input = reason.find("runcated") != std::string::npos ||
                             reason.ends_with(fmt::format("failed ({})", Z_BUF_ERROR));
    if (may_be_cut_ && lacks_input) return end_early();
    throw DamagedPacking(reason.substr(0, reason.find_last_not_of('\n') + 1));
  }

  Layer& file_;
  ArchiveReader reader_;
  bool may_be_cut_;
  std::size_t position_ = 0;
};

/// Windows packs large files with Deflate64, which libarchive lacks.
bool has_unsupported_method(archive* reader) {
  std::uint8_t byte = 0;
  if (archive_read_data(reader, &byte, 1) != ARCHIVE_FAILED) return false;
  const char* words = archive_error_string(reader);
  return words != nullptr && std::string_view(words).starts_with("Unsupported");
}

std::unique_ptr<Layer> open_zipped_file(Layer& file) {
  // A cut takes the directory, which is at the end. The entries can still be read in their order.
  const Bytes bytes = file.peek();
  const bool is_cut = !open_archive(bytes, archive_read_support_format_zip_seekable);
  const ArchiveSetUp format = is_cut ? archive_read_support_format_zip_streamable
                                     : archive_read_support_format_zip_seekable;
  const ArchiveReader survey = open_archive(bytes, format);
  archive_entry* first = survey ? next_archived_file(survey.get()) : nullptr;
  if (first == nullptr || archive_entry_is_encrypted(first) != 0) return nullptr;
  if (has_unsupported_method(survey.get())) return nullptr;
  if (next_archived_file(survey.get()) != nullptr) return nullptr;

  ArchiveReader reader = open_archive(bytes, format);
  if (!reader || next_archived_file(reader.get()) == nullptr) return nullptr;
  return std::make_unique<ArchivedFile>(file, std::move(reader), is_cut);
}

std::unique_ptr<Layer> open_legacy_lz4(Layer& file) {
  ArchiveReader reader = open_archive(file.peek(), [](archive* each) {
    archive_read_support_filter_lz4(each);
    return archive_read_support_format_raw(each);
  });
  if (!reader || next_archived_file(reader.get()) == nullptr)
    throw DamagedPacking("lz4: its first block is cut short or invalid");
  return std::make_unique<ArchivedFile>(file, std::move(reader), true);
}

}  // namespace

std::unique_ptr<Layer> open_with_libarchive(Layer& file) {
  const std::string_view start = as_text(file.peek());
  if (start.starts_with("PK\3\4")) return open_zipped_file(file);
  if (start.starts_with("\x02\x21\x4c\x18")) return open_legacy_lz4(file);
  return nullptr;
}

}  // namespace vmcore::elf
