#include "vmcore/analysis/graph/leaks.hpp"

#include "analysis/leaks/duplicate_strings.hpp"
#include "analysis/leaks/suspects.hpp"

namespace vmcore {
namespace {

/// Zero for a slice or view, a mapped file, memory of JNI code, or memory that was freed.
std::uint64_t native_bytes_of(const Object& buffer) {
  const std::optional<Object> cleaner = buffer.follow("cleaner");
  if (!cleaner || buffer.field("fd").address()) return 0;
  // A Cleaner that has run links to itself.
  if (cleaner->has_field("prev") && cleaner->field("prev").address() == cleaner->address())
    return 0;
  return static_cast<std::uint32_t>(buffer.field("capacity").integer());
}

void add_buffer(const HeapGraph& graph, ObjectId id, Address address, DirectBuffers& buffers) {
  const std::uint64_t bytes = native_bytes_of(Object(graph.runtime(), address));
  if (bytes == 0) return;
  ++buffers.count;
  buffers.native_bytes += bytes;
  if (!graph.dominator_tree().is_reached(node_of(id))) buffers.unreachable_bytes += bytes;
}

}  // namespace

Leaks find_leaks(const HeapGraph& graph, Findings& findings) {
  Leaks leaks{graph.dominator_tree().reachable_bytes()};
  const unsigned workers = scan_workers(graph);
  std::optional<DuplicateStringFinder> strings;
  findings.attempt("the Strings", [&] { strings.emplace(graph, workers, findings); });
  constexpr ClassId kAbsent = std::numeric_limits<ClassId>::max();
  const ClassId string_class = strings ? strings->string_class() : kAbsent;
  const JavaClass* direct = graph.runtime().classes().boot_class("java.nio.DirectByteBuffer");
  if (direct != nullptr && direct->may_lack_field_names &&
      find_instance_field(graph.runtime(), *direct, "cleaner") == nullptr) {
    findings.add({FindingKind::missing_field, Severity::note, Address(),
                  "direct buffers are not counted, since the image does not name their fields"});
    direct = nullptr;
  }
  const ClassId buffer_class = direct != nullptr ? direct->id : kAbsent;

  std::vector<DirectBuffers> buffers(workers);
  leaks.suspects = find_suspects(graph, findings, [&](const ObjectBatch& batch) {
    ObjectId id = batch.first;
    for (const HeapObject& object : batch.objects) {
      if (object.class_id == string_class) {
        strings->add(batch.worker, id, object.address);
      } else if (object.class_id == buffer_class) {
        findings.attempt("a direct buffer",
                         [&] { add_buffer(graph, id, object.address, buffers[batch.worker]); });
      }
      ++id;
    }
  });
  if (strings) leaks.duplicate_strings = strings->finish();
  for (const DirectBuffers& part : buffers) {
    leaks.direct_buffers.count += part.count;
    leaks.direct_buffers.native_bytes += part.native_bytes;
    leaks.direct_buffers.unreachable_bytes += part.unreachable_bytes;
  }
  graph.options().log("compared the Strings");
  return leaks;
}

}  // namespace vmcore
