#include <algorithm>
#include <utility>

#include "analysis/verify/diagnosis.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/memory/user_addresses.hpp"
#include "vmcore/model/object.hpp"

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
    const ObjectHeader header = evidence.runtime.read_header(start);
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
bool first_word_is_damaged(const Wound& wound, const Runtime& runtime) {
  if (wound.kind == "bad_mark_word") return true;
  if (wound.found.size() < 2 * kWord) return false;
  const auto word = load<std::uint64_t>(wound.found.data());
  // A full collection overwrites the mark before it trips over the class, which is then all that
  // is left to tell by.
  constexpr std::uint32_t kMarked = 3;
  if (runtime.is_in_gc_pause() && static_cast<std::uint32_t>(word) == kMarked) {
    const std::uint64_t class_offset = runtime.reference_format().array_length_offset - 4;
    return load<std::uint32_t>(&wound.found[std::min(class_offset, kWord)]) != 0;
  }
  return (word & 3) != 1 || !fits_user_address(word);
}

Overrun overrun_of(const StoredObject& array, const Runtime& runtime) {
  const JavaClass& type = runtime.classes()[array.class_id];
  const Address end =
      array.address + type.fixed_bytes + std::uint64_t{array.length} * type.element_bytes;
  return {array, array.length, text_at(runtime.memory(), end), array.copy};
}

void suspect_overrun(Wound& wound, const StoredObject& before, Evidence& evidence) {
  const JavaClass& type = evidence.runtime.classes()[before.class_id];
  if (!type.is_array || before.address + before.bytes != wound.address) return;
  const Lost* lost = evidence.lost_at(wound.address);
  const bool may_be_no_object = lost != nullptr && !lost->start_is_referenced;
  const bool is_class_wound = wound.kind == "bad_class_pointer" || wound.kind == "bad_mark_word";
  if (!is_class_wound || !first_word_is_damaged(wound, evidence.runtime)) return;

  wound.overrun = overrun_of(before, evidence.runtime);
  wound.message += fmt::format(
      ". The damage starts at the end of the {} of {} at {}, which was probably overrun", type.name,
      counted(before.length, "element"), before.address);
  if (may_be_no_object) {
    // Nothing shows that an object ever started there, so the array is all that is known.
    wound.object = before.address;
    wound.java_class = &type;
    wound.message += ", unless its length was made too short";
  }
}

}  // namespace

std::optional<Excuse> find_excuse(AddressRange extent, Evidence& evidence) {
  const Heap& heap = *evidence.heap;
  if (const std::optional<Excuse> own = heap.excuse_for(extent)) return own;
  const auto region = std::ranges::upper_bound(heap.regions(), extent.begin, {}, &HeapRegion::end);
  const auto after = std::ranges::upper_bound(evidence.lost, extent.begin, {},
                                              [](const Lost& each) { return each.range.begin; });
  if (after == evidence.lost.begin() || region == heap.regions().end() ||
      !region->used().contains(std::prev(after)->range.begin))
    return std::nullopt;
  return heap.excuse_for(std::prev(after)->range);
}

void add_context(Wound& wound, Evidence& evidence) {
  const Runtime& runtime = evidence.runtime;
  const bool is_reference =
      wound.kind.find("reference") != std::string::npos || wound.kind == "wrong_type";
  const std::uint64_t size =
      !is_reference ? 3 * kWord : (wound.object ? runtime.reference_bytes() : kWord);
  if (wound.address) wound.found = bytes_at(runtime.memory(), wound.address, size);
  if (wound.severity == Severity::corrupt && !wound.ended_process && evidence.heap != nullptr &&
      (wound.object || is_reference || (runtime.is_in_gc_pause() && wound.check != "structures"))) {
    std::optional<Excuse> excuse = find_excuse(extent_of(wound, evidence), evidence);
    // These checks come to the heap from the VM's roots, which a pause may be rewriting.
    if (!excuse && runtime.is_in_gc_pause() &&
        (wound.check == "threads" || wound.check == "classes"))
      excuse = evidence.heap->excuse_for({});
    if (excuse) excuse->apply(wound);
  }
  if (!wound.object) return;
  Findings header_is_the_wound;
  header_is_the_wound.attempt(
      "a header", [&] { wound.java_class = runtime.read_header(wound.object).java_class; });
  const std::vector<StoredObject> before = objects_before(evidence, wound.object);
  wound.preceding.assign(before.begin(), before.end());
  if (!before.empty() && wound.severity == Severity::corrupt)
    suspect_overrun(wound, before.back(), evidence);
}

void trace_back_to_overrun(Wound& wound, const Evidence& evidence) {
  if (evidence.heap == nullptr || wound.kind != "reference_outside_heap" || wound.overrun) return;
  const std::optional<StoredObject> array = evidence.heap->overrun_behind(wound.target);
  if (!array) {
    const auto is_text = [](std::uint8_t byte) { return byte >= ' ' && byte <= '~'; };
    // A collection clears the two bits that it took for the sign of a forwarding pointer.
    if (!wound.found.empty() && wound.found.front() % 4 == 0 &&
        std::ranges::all_of(wound.found, is_text)) {
      wound.message +=
          ". Its bytes read as text: an overrun may have written them into the header of the "
          "object that it referred to, where an earlier collection took them for a new address";
    }
    return;
  }
  wound.overrun = overrun_of(*array, evidence.runtime);
  wound.message += fmt::format(
      ". That value also lies at the end of the {} of {} at {}, which was probably overrun: a "
      "collection took the bytes in the next object's header for that object's new address",
      evidence.runtime.classes()[array->class_id].name, counted(array->length, "element"),
      array->address);
}

void trace_back_to_original(Wound& wound, const Evidence& evidence) {
  if (evidence.heap == nullptr || !wound.object || !wound.target) return;
  const Address original = evidence.heap->original_of(wound.object);
  const Address slot = original + (wound.address - wound.object);
  if (original == wound.object ||
      bytes_at(evidence.runtime.memory(), slot, wound.found.size()) != wound.found)
    return;
  wound.message +=
      fmt::format(". The collection in progress has copied that object from {}", original);
  wound.moved_to = std::exchange(wound.object, original);
  wound.address = slot;
  const std::vector<StoredObject> before = objects_before(evidence, original);
  wound.preceding.assign(before.begin(), before.end());
}

}  // namespace vmcore
