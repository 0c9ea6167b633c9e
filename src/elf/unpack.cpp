#include "elf/decompressor.hpp"
#include "elf/file_kind.hpp"
#include "elf/scratch_file.hpp"
#include "vmcore/base/core_limits.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/core_file.hpp"

namespace vmcore::elf {
namespace {

std::shared_ptr<const MappedFile> unpack(const MappedFile& packed, Findings& findings,
                                         Progress progress, const Log& log) {
  const std::string path = packed.path().string();
  Decompressor content(packed.bytes());
  Bytes block = content.next();
  if (block.empty() && !content.failure().empty()) {
    throw InputError("damaged_compression",
                     fmt::format("{} is compressed, and cut short or damaged at its start ({}); "
                                 "copy it again, or if `zstd --long` packed it, unpack it yourself",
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
