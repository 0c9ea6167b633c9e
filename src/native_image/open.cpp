#include "native_image/fields/class_path.hpp"
#include "native_image/identity.hpp"
#include "native_image/image/second_mapping.hpp"
#include "native_image/vm.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/native_image/native_image.hpp"

namespace vmcore::native_image {
namespace {

/// Each isolate's image heap starts a mapping.
std::vector<Image> find_isolates(const AddressSpace& memory) {
  constexpr std::size_t kMostIsolates = 64;
  std::vector<Image> found;
  for (const Segment& segment : memory.segments()) {
    // The executable's own copy is not behind an inaccessible range.
    const Segment* below = memory.segment_at(segment.range.begin - 1);
    if (found.size() == kMostIsolates || (below != nullptr && below->writable)) continue;
    if (const std::optional<Image> image = Image::probe(memory, segment.range.begin))
      found.push_back(*image);
  }
  return found;
}

[[noreturn]] void refuse_image(const Process& process, FindingKind kind, std::string_view account) {
  throw InputError(kind, fmt::format("{} is a core of GraalVM Native Image, but {}",
                                     process.core->path().string(), account));
}

void require_image_heap(const Process& process, const Module& module) {
  if (!lacks_image_heap(process.memory, module)) return;
  refuse_image(process, FindingKind::missing_executable,
               fmt::format("it leaves out the classes, which are in {}, and {}; put a copy beside "
                           "the core, or give --sysroot",
                           module.path,
                           module.rejected_path.empty()
                               ? "that is not on this machine"
                               : fmt::format("{} is another build", module.rejected_path)));
}

[[noreturn]] void refuse_unread_image(const Process& process, FindingKind kind,
                                      std::string_view account) {
  if (process.bytes_cut_off == 0) refuse_image(process, kind, account);
  refuse_image(
      process, FindingKind::truncated_core,
      elf::describe_truncation(process) + ", and its classes with it; copy or dump it again");
}

}  // namespace

std::unique_ptr<Runtime> open(const Process& process, const std::string& class_path,
                              Findings& findings, const Log& log) {
  const std::optional<Identity> identity = find_identity(process);
  if (!identity) return nullptr;
  auto whole = std::make_unique<Process>(process);
  whole->memory = with_image_heap(process.memory, *identity->module);
  require_image_heap(*whole, *identity->module);
  const std::vector<Image> isolates = find_isolates(whole->memory);
  if (isolates.empty()) {
    refuse_unread_image(
        process, FindingKind::unsupported_vm,
        "it has no image heap with 8-byte references in the serial collector's chunks, so its "
        "classes, heap and Java threads are not read: it may use G1 or compressed references, as "
        "Oracle GraalVM does, or be damaged; `summary` shows its signal and native stack");
  }
  const Image& image = isolates.front();
  log("heap base {}, chunks of {}; a hub's name is at +{}, its layout at +{}", image.base,
      human_bytes(image.chunk_bytes), image.name_offset, image.layout_offset);
  if (isolates.size() > 1) {
    findings.add({FindingKind::unsupported_vm, Severity::inconclusive, isolates[1].base,
                  fmt::format("the process has {} isolates, and only the one at {} is read",
                              isolates.size(), image.base)});
  }
  try {
    return std::make_unique<Vm>(std::move(whole), image, identity->vm,
                                std::make_unique<ClassPath>(class_path), findings);
  } catch (const CorruptData& damage) {
    refuse_unread_image(
        process, FindingKind::corrupt_data,
        fmt::format("its classes cannot be read: {}; `summary` shows its signal", damage.what()));
  }
}

}  // namespace vmcore::native_image
