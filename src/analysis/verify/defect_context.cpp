#include <algorithm>
#include <utility>

#include "analysis/verify/explain.hpp"
#include "model/reference_decoder.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore {
namespace {

std::vector<std::uint8_t> bytes_at(const AddressSpace& memory, Address address,
                                   std::uint64_t size) {
  std::vector<std::uint8_t> bytes(size);
  if (!memory.try_copy(address, bytes)) bytes.clear();
  return bytes;
}

std::vector<StoredObject> objects_before(const Evidence& evidence, Address object) {
  std::vector<StoredObject> before =
      evidence.heap != nullptr ? evidence.heap->stored_before(object) : std::vector<StoredObject>();
  if (!before.empty()) return before;
  for (Address start = evidence.starts.previous(object, Address()); start && before.size() < 3;
       start = evidence.starts.previous(start, Address())) {
    const ObjectHeader header = evidence.runtime.object_reader().read_header(start);
    before.insert(before.begin(), {{start, header.bytes, header.java_class->id}, header.length});
  }
  return before;
}

/// The text that starts at `start`, in one or two bytes a character.
std::optional<std::string> text_at(const AddressSpace& memory, Address start) {
  constexpr std::size_t kFewest = 4;
  constexpr std::size_t kMost = 120;
  for (const unsigned width : {1U, 2U}) {
    std::string text;
    while (text.size() < kMost && memory.view(start + text.size() * width).size() >= width) {
      const std::int64_t character = memory.integer(start + text.size() * width, width, false);
      if (character < ' ' || character > '~') break;
      text += static_cast<char>(character);
    }
    if (text.size() >= kFewest) return text;
  }
  return std::nullopt;
}

/// Whether the first word of a damaged object is damaged too. If not, no overrun reached it.
bool first_word_is_damaged(const Defect& defect, const Runtime& runtime) {
  if (defect.kind == FindingKind::bad_mark_word) return true;
  return runtime.integrity().is_first_word_damaged(defect.found);
}

Overrun overrun_of(const StoredObject& array, const Runtime& runtime) {
  const JavaClass& type = runtime.classes()[array.class_id];
  const Address end = array.address + element_offset(type, array.length);
  return {array, array.length, text_at(runtime.memory(), end), array.copy};
}

void suspect_overrun(Defect& defect, const StoredObject& before, Evidence& evidence) {
  const JavaClass& type = evidence.runtime.classes()[before.class_id];
  if (!type.is_array || before.address + before.bytes != defect.address) return;
  const UnparsedRange* unparsed = evidence.unparsed_at(defect.address);
  const bool may_be_no_object = unparsed != nullptr && !unparsed->start_is_referenced;
  const bool is_header_defect =
      defect.kind == FindingKind::bad_class_pointer || defect.kind == FindingKind::bad_mark_word;
  if (!is_header_defect || !first_word_is_damaged(defect, evidence.runtime)) return;

  defect.overrun = overrun_of(before, evidence.runtime);
  defect.message += fmt::format(
      ". The damage starts at the end of the {} of {} at {}, which was probably overrun", type.name,
      counted(before.length, "element"), before.address);
  if (may_be_no_object) {
    // Nothing shows that an object ever started there, so the array is all that is known.
    defect.object = before.address;
    defect.java_class = &type;
    defect.message += ", unless its length was made too short";
  }
}

}  // namespace

std::optional<BenignCause> find_benign_cause(AddressRange extent, Evidence& evidence) {
  const Heap& heap = *evidence.heap;
  if (const std::optional<BenignCause> own = heap.benign_cause_of(extent)) return own;
  const auto region = std::ranges::upper_bound(heap.regions(), extent.begin, {}, &HeapRegion::end);
  const auto after =
      std::ranges::upper_bound(evidence.unparsed, extent.begin, {},
                               [](const UnparsedRange& each) { return each.range.begin; });
  if (after == evidence.unparsed.begin() || region == heap.regions().end() ||
      !region->used().contains(std::prev(after)->range.begin))
    return std::nullopt;
  return heap.benign_cause_of(std::prev(after)->range);
}

void add_context(Defect& defect, Evidence& evidence) {
  const Runtime& runtime = evidence.runtime;
  constexpr std::array kOfReferences{FindingKind::bad_reference, FindingKind::dangling_reference,
                                     FindingKind::misaligned_reference,
                                     FindingKind::reference_outside_heap, FindingKind::wrong_type};
  const bool is_reference = std::ranges::find(kOfReferences, defect.kind) != kOfReferences.end();
  const std::uint64_t size =
      !is_reference ? 3 * kWord
                    : (defect.object ? runtime.object_reader().reference_bytes() : kWord);
  if (defect.address) defect.found = bytes_at(runtime.memory(), defect.address, size);
  if (defect.severity == Severity::corrupt && !defect.ended_process && evidence.heap != nullptr &&
      (defect.object || is_reference ||
       (runtime.gc().is_in_gc_pause() && defect.check != "structures"))) {
    std::optional<BenignCause> benign_cause =
        find_benign_cause(extent_of(defect, evidence), evidence);
    // These checks come to the heap from the VM's roots, which a pause may be rewriting.
    if (!benign_cause && runtime.gc().is_in_gc_pause() &&
        (defect.check == "threads" || defect.check == "classes"))
      benign_cause = evidence.heap->benign_cause_of({});
    if (benign_cause) benign_cause->apply(defect);
  }
  if (!defect.object) return;
  Findings header_is_the_defect;
  header_is_the_defect.attempt("a header", [&] {
    defect.java_class = runtime.object_reader().read_header(defect.object).java_class;
  });
  const std::vector<StoredObject> before = objects_before(evidence, defect.object);
  defect.preceding.assign(before.begin(), before.end());
  if (!before.empty() && defect.severity == Severity::corrupt)
    suspect_overrun(defect, before.back(), evidence);
}

void trace_back_to_overrun(Defect& defect, const Evidence& evidence) {
  if (evidence.heap == nullptr || defect.kind != FindingKind::reference_outside_heap ||
      defect.overrun)
    return;
  const std::optional<StoredObject> array = evidence.heap->overrun_behind(defect.target);
  if (!array) {
    const auto is_text = [](std::uint8_t byte) { return byte >= ' ' && byte <= '~'; };
    // A collection clears the two bits that it took for the sign of a forwarding pointer.
    if (!defect.found.empty() && defect.found.front() % 4 == 0 &&
        std::ranges::all_of(defect.found, is_text)) {
      defect.message +=
          ". Its bytes read as text: an overrun may have overwritten the mark word of its target, "
          "which an earlier collection then read as a forwarding pointer";
    }
    return;
  }
  defect.overrun = overrun_of(*array, evidence.runtime);
  defect.message += fmt::format(
      ". That value also lies at the end of the {} of {} at {}, which was probably overrun: a "
      "collection read the next object's overwritten mark word as a forwarding pointer",
      evidence.runtime.classes()[array->class_id].name, counted(array->length, "element"),
      array->address);
}

void trace_back_to_original(Defect& defect, const Evidence& evidence) {
  if (evidence.heap == nullptr || !defect.object || !defect.target) return;
  const Address original = evidence.heap->original_of(defect.object);
  const Address slot = original + (defect.address - defect.object);
  if (original == defect.object ||
      bytes_at(evidence.runtime.memory(), slot, defect.found.size()) != defect.found)
    return;
  defect.message +=
      fmt::format(". The collection in progress has copied that object from {}", original);
  defect.moved_to = std::exchange(defect.object, original);
  defect.address = slot;
  const std::vector<StoredObject> before = objects_before(evidence, original);
  defect.preceding.assign(before.begin(), before.end());
}

}  // namespace vmcore
