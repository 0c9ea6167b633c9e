#include <algorithm>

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

std::vector<HeapObject> objects_before(const Evidence& evidence, Address object) {
  std::vector<HeapObject> before;
  for (Address start = evidence.starts.previous(object, Address()); start && before.size() < 3;
       start = evidence.starts.previous(start, Address())) {
    const ObjectHeader header = evidence.runtime.read_header(start);
    before.insert(before.begin(), {start, header.bytes, header.java_class->id});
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
bool first_word_is_damaged(const Wound& wound) {
  if (wound.kind == "bad_mark_word") return true;
  if (wound.found.size() < kWord) return false;
  const auto word = load<std::uint64_t>(wound.found.data());
  return (word & 3) != 1 || !fits_user_address(word);
}

void suspect_overrun(Wound& wound, Evidence& evidence) {
  const HeapObject before = wound.preceding.back();
  const Object array(evidence.runtime, before.address);
  const JavaClass& type = array.java_class();
  if (!type.is_array || before.address + before.bytes != wound.address) return;
  const Lost* lost = evidence.lost_at(wound.address);
  const bool may_be_no_object = lost != nullptr && !lost->start_is_referenced;
  const bool is_class_wound = wound.kind == "bad_class_pointer" || wound.kind == "bad_mark_word";
  if (!is_class_wound || !first_word_is_damaged(wound)) return;

  const Address end = array.element_address(array.length());
  wound.overrun = {before, array.length(), text_at(evidence.runtime.memory(), end)};
  wound.message += fmt::format(
      ". The damage starts at the end of the {} of {} at {}, which was probably overrun", type.name,
      counted(array.length(), "element"), array.address());
  if (may_be_no_object) {
    // Nothing shows that an object ever started there, so the array is all that is known.
    wound.object = array.address();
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
  if (wound.severity == Severity::corrupt && runtime.pause() != Pause::none)
    kDuringCollection.apply(wound);
  if (wound.severity == Severity::corrupt && evidence.heap != nullptr &&
      (wound.object || is_reference)) {
    if (const std::optional<Excuse> excuse = find_excuse(extent_of(wound, evidence), evidence))
      excuse->apply(wound);
  }
  if (!wound.object) return;
  Findings header_is_the_wound;
  header_is_the_wound.attempt(
      "a header", [&] { wound.java_class = runtime.read_header(wound.object).java_class; });
  wound.preceding = objects_before(evidence, wound.object);
  if (!wound.preceding.empty() && wound.severity == Severity::corrupt)
    suspect_overrun(wound, evidence);
}

}  // namespace vmcore
