#include <algorithm>
#include <array>
#include <future>

#include "elf/file_kind.hpp"
#include "elf/file_proofs.hpp"
#include "elf/packed/decompressor.hpp"
#include "elf/packed/scratch_file.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/core_file.hpp"

namespace vmcore::elf {
namespace {

/// Damage can make a core's header look like another file's. The check that tells may be at the
/// very end, which is too far to go for a large file that is most likely no core.
void require_core_or_find_damage(const std::string& path, Bytes start, Decompressor& content) {
  constexpr std::uint64_t kMostBlocks = 1024;
  constexpr std::array kDoubtful{FindingKind::not_elf, FindingKind::not_a_core,
                                 FindingKind::unsupported_cpu};
  try {
    require_supported_core(path, start);
  } catch (const InputError& refusal) {
    if (std::ranges::find(kDoubtful, refusal.kind()) == kDoubtful.end()) throw;
    for (std::uint64_t read = 0; read < kMostBlocks && !content.next().empty();) ++read;
    throw;
  }
}

/// Storing takes about as long as decompressing, so another thread stores the batch before.
void copy_out(Bytes block, Decompressor& content, ScratchFile& scratch, ProgressBar bar) {
  constexpr std::size_t kBatchBytes = 2U << 20;
  std::vector<std::uint8_t> filling;
  std::vector<std::uint8_t> stored;
  std::future<void> storing;
  for (std::uint64_t consumed = 0; !block.empty();) {
    filling.clear();
    for (; !block.empty() && filling.size() < kBatchBytes; block = content.next())
      filling.insert(filling.end(), block.begin(), block.end());
    if (storing.valid()) storing.get();
    std::swap(filling, stored);
    storing =
        std::async(std::launch::async | std::launch::deferred, [&] { scratch.append(stored); });
    bar.advance(content.consumed() - consumed);
    consumed = content.consumed();
  }
  if (storing.valid()) storing.get();
}

std::shared_ptr<const MappedFile> unpack(const MappedFile& packed, Findings& findings,
                                         Progress progress, const Log& log) {
  const std::string path = packed.path().string();
  Decompressor content(packed.bytes(), path);
  Bytes block = content.next();
  if (block.size() < kSmallestPageBytes && !content.early_end().empty()) {
    throw InputError(FindingKind::damaged_compression,
                     fmt::format("{} is compressed, and {} at its start; copy it again", path,
                                 content.early_end()));
  }
  require_core_or_find_damage(path, block, content);

  ScratchFile scratch(path);
  copy_out(block, content, scratch, ProgressBar(progress, "Unpacking", packed.bytes().size()));
  log("unpacked {}, which takes {} in {}", human_bytes(scratch.size()),
      human_bytes(scratch.stored_bytes()), scratch.folder().string());
  if (constexpr std::uint64_t kSlowBytes = 1U << 30; scratch.size() >= kSlowBytes) {
    show_tip(progress,
             "every run unpacks this core again. To wait only once, ask your questions in "
             "`vmcore-analyze shell`, or unpack it to a file, as `zstd -d` or `coredumpctl dump "
             "-o` does");
  }
  if (!content.early_end().empty()) {
    findings.add({FindingKind::damaged_compression, Severity::inconclusive, Address(),
                  fmt::format("the compressed data {} after {} of the core, so it cannot be proven "
                              "intact; copy it again",
                              content.early_end(), human_bytes(scratch.size()))});
  }
  if (scratch.is_in_memory()) {
    findings.add({FindingKind::unpacked_in_memory, Severity::note, Address(),
                  fmt::format("the unpacked core takes {} of memory, because {} is a tmpfs; set "
                              "TMPDIR to a folder on a disk to avoid that",
                              human_bytes(scratch.stored_bytes()), scratch.folder().string())});
  }
  return std::make_shared<MappedFile>(packed, scratch.finish());
}

}  // namespace

std::shared_ptr<const MappedFile> unpack_core(std::shared_ptr<const MappedFile> file,
                                              Findings& findings, Progress progress,
                                              const Log& log) {
  if (file->bytes().empty() || starts_like_elf(file->bytes())) return file;
  return unpack(*file, findings, progress, log);
}

std::string_view describe_as_input(const MappedFile& file) {
  Decompressor content(file.bytes(), file.path().string());
  try {
    const Bytes start = content.next();
    if (is_class_archive(start)) return "a class archive";
    if (start.empty() || !starts_like_elf(start))
      return content.early_end().empty() || !start.empty() ? "" : "cut short, and may be a core";
    return is_elf_program(start) ? "a program or a library" : "a core";
  } catch (const InputError& refusal) {
    return refusal.kind() == FindingKind::apport_report ? "an Apport report"
                                                        : "damaged, and may be a core";
  }
}

}  // namespace vmcore::elf
