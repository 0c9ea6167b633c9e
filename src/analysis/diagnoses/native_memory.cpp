#include <algorithm>
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

struct Culprit {
  std::uint64_t bytes = 0;
  std::string description;
  std::string name;  ///< for a signature
};

/// The largest first.
std::vector<Culprit> list_culprits(const NativeMemory& native, bool has_run_out) {
  std::vector<Culprit> culprits{
      {native.bytes_of(Area::thread_stacks), "thread stacks", "thread stacks"},
      {native.bytes_of(Area::unknown),
       native.malloc ? "mappings that are not malloc's"
                     : fmt::format("{} and other mappings", native.allocator),
       "other mappings"}};
  if (has_run_out) {
    culprits.push_back(
        {native.bytes_of(Area::java_heap), "the Java heap, which -Xmx limits", "the Java heap"});
    culprits.push_back({native.bytes_of(Area::metaspace), "metaspace", "metaspace"});
    culprits.push_back(
        {native.bytes_of(Area::gc_structures), "the collector's structures", "GC structures"});
  }
  for (const NativeOwner& owner : native.owners) {
    culprits.push_back(
        {owner.bytes,
         fmt::format("what {} of {} own", counted(owner.count, "instance"), owner.java_class->name),
         owner.java_class->name});
  }
  for (const UnreferencedBlocks& blocks : native.unreferenced)
    culprits.push_back(
        {blocks.bytes(), describe(blocks) + " that nothing points to", "leaked blocks"});
  if (const std::optional<MallocUse>& use = native.malloc) {
    culprits.push_back(
        {use->held_back_bytes, "free blocks that malloc holds back", "fragmentation"});
    culprits.push_back({native.held_natively_bytes, "blocks that native code holds", "malloc"});
  }
  std::ranges::stable_sort(culprits, std::greater(), &Culprit::bytes);
  return culprits;
}

void diagnose_size(const Summary& summary, std::vector<Diagnosis>& found) {
  constexpr std::size_t kNamed = 4;
  const std::optional<NativeMemory>& native = summary.symptoms.native_memory;
  if (!native) return;
  const std::uint64_t bytes = bytes_outside_the_vm(*native);
  const std::vector<Culprit> culprits = list_culprits(*native, !summary.was_running());
  std::vector<std::string> parts;
  for (const Culprit& each : culprits) {
    if (parts.empty() || (parts.size() < kNamed && each.bytes >= bytes / 10))
      parts.push_back(fmt::format("{} ({})", each.description, human_bytes(each.bytes)));
  }
  const std::string heap = summary.histogram
                               ? fmt::format(", and the Java heap's objects {}",
                                             human_bytes(summary.histogram->total.bytes))
                               : "";
  found.push_back(
      {.kind = DiagnosisKind::native_memory,
       .message = fmt::format("{}Native memory takes {}{}. The most is in {}.",
                              summary.was_running() ? "" : "The system refused memory. ",
                              human_bytes(bytes), heap, fmt::join(parts, "; ")),
       .title = fmt::format("native memory takes {}", human_bytes(bytes)),
       .cause = "native memory in " + without_numbers(culprits.front().name),
       .command = "native"});
}

void diagnose_direct_memory(const Summary& summary, std::vector<Diagnosis>& found) {
  constexpr double kNearlyFull = 0.85;
  // A full gauge alone is normal, since buffers are freed only by a collection. So is an old error.
  const Gauge* gauge = summary.symptoms.gauge(MemoryPool::direct_memory);
  if (!summary.symptoms.was_refused_direct_memory || gauge == nullptr ||
      !gauge->is_filled_to(kNearlyFull))
    return;
  found.push_back({.kind = DiagnosisKind::native_memory,
                   .message = fmt::format("Direct memory ran out: instances of "
                                          "java.nio.DirectByteBuffer hold {}, and the heap has an "
                                          "OutOfMemoryError for one more.",
                                          describe_use(*gauge)),
                   .title = "direct memory ran out",
                   .cause = "lack of direct memory",
                   .command = "native"});
}

}  // namespace

void diagnose_native_memory(const Summary& summary, std::vector<Diagnosis>& found) {
  const std::size_t before = found.size();
  diagnose_direct_memory(summary, found);
  if (found.size() == before) diagnose_size(summary, found);
}

}  // namespace vmcore
