#include "native_image/code/code_info.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace vmcore::native_image {

CodeInfo::CodeInfo(const Image& image, const Hubs& hubs, const InstanceMaps& maps)
    : image_(image), hubs_(hubs) {
  const std::vector<Address> infos = hubs.instances_of(".code.ImageCodeInfo");
  const Address info = infos.empty() ? Address() : infos.front();
  const JavaClass* found = hubs.classes().at(image.hub_of(info));
  if (found == nullptr)
    throw CorruptData(image.first_chunk, "the image heap has no valid ImageCodeInfo");
  const JavaClass& type = *found;
  const std::vector<std::uint32_t> references = maps.references_of(type);
  read_tables(info, references);
  // The code's address is followed by its size, on which the index must agree.
  Address start;
  for (std::uint32_t offset = image.first_reference; offset < type.fixed_bytes && range_.empty();
       offset += kWord) {
    if (std::ranges::binary_search(references, offset)) continue;
    const std::uint64_t word = image.word(info + offset);
    if (!start) start = Address(word);
    if (start != Address(word) && word / CodeEntries::kBlockBytes + 1 == entries().blocks())
      range_ = {start, start + word};
  }
  if (range_.empty()) throw CorruptData(info, "the ImageCodeInfo does not say where the code is");
  methods_.bytes().empty() ? probe_format() : probe_method_rows();
}

/// Their order is the same in every release, but others lie before and between them.
void CodeInfo::read_tables(Address info, std::span<const std::uint32_t> references) {
  std::vector<Address> arrays;
  std::size_t classes = 0;
  for (const std::uint32_t offset : references) {
    arrays.push_back(image_.reference(info + offset));
    if (image_.class_name_of(arrays.back()) == "[Ljava.lang.Class;") classes = arrays.size() - 1;
  }
  const std::array tables{&index_,     &entries_, &stack_maps_, &records_,
                          &constants_, &classes_, &names_};
  constexpr std::size_t kBeforeClasses = 5;
  if (classes < kBeforeClasses || classes + 1 == arrays.size())
    throw CorruptData(info, "the ImageCodeInfo lacks some of its tables");
  for (std::size_t i = 0; i < tables.size(); ++i)
    *tables.at(i) = image_.elements_of(arrays[classes - kBeforeClasses + i]);
  for (const Address array : std::span(arrays).subspan(classes + 2)) {
    if (image_.hub_of(array) == image_.byte_array_hub) methods_ = image_.elements_of(array);
  }
}

/// Some builds add a signature and modifiers to each row.
void CodeInfo::probe_method_rows() {
  constexpr std::int64_t kSamples = 1000;
  for (const std::uint64_t more : {0, 4, 6}) {
    method_row_bytes_ = index_bytes(classes_) + index_bytes(names_) + more;
    const auto rows = static_cast<std::int64_t>(methods_.bytes().size() / method_row_bytes_);
    std::int64_t wrong = 0;
    for (std::int64_t row = 0; row < std::min(rows, kSamples); ++row)
      wrong += row_of({rows - 1 - row}) ? 0 : 1;
    if (methods_.bytes().size() % method_row_bytes_ == 0 && wrong < kSamples / 100) return;
  }
  throw CorruptData(methods_.cursor().address(), "the table of methods is not valid");
}

/// A wrong format gives plausible names too. But only in the right one do the records of a stretch
/// of code end where others start.
void CodeInfo::probe_format() {
  constexpr std::uint64_t kSampledBlocks = 200;
  std::set<std::uint64_t> starts;
  for (std::uint64_t block = 0; block < std::min(entries().blocks(), kSampledBlocks); ++block) {
    Findings().attempt("a block", [&] {
      for (const CodeEntry& each : entries().of_block(block)) {
        if (each.frame_record) starts.insert(*each.frame_record);
      }
    });
  }
  std::map<std::size_t, FrameFormat> by_score;
  for (const FrameFormat format :
       {FrameFormat::names_bci_and_id, FrameFormat::names_and_id, FrameFormat::names}) {
    std::size_t score = 0;
    for (const std::uint64_t start : starts) {
      Findings().attempt("a record", [&] {
        score += starts.count(decode_frame_record(records_.cursor(), start, format).end);
      });
    }
    by_score.emplace(score, format);
  }
  if (by_score.rbegin()->first * 4 <= starts.size() * 3)
    throw CorruptData(records_.cursor().address(), "the frame records are of no known format");
  format_ = by_score.rbegin()->second;
}

std::optional<CodeEntry> CodeInfo::call_site_at(Address pc) const {
  if (!range_.contains(pc)) return std::nullopt;
  const CodeEntry entry = entry_at(pc);
  const bool is_site = entry.offset == pc - range_.begin && !entry.is_default &&
                       (entry.has_stack_map || entry.frame_record);
  return is_site ? std::optional(entry) : std::nullopt;
}

std::optional<RecordedFrame> CodeInfo::method_around(Address pc) const {
  const std::optional<CodeEntry> entry = entries().naming(pc - range_.begin);
  if (!entry) return std::nullopt;
  const RecordedFrame outermost = record_of(*entry).frames.back();
  return RecordedFrame{outermost.class_or_method, outermost.name,
                       std::min<std::int64_t>(outermost.line, -1)};
}

AddressRange CodeInfo::extent_of_method(Address pc) const {
  const auto [begin, end] = entries().extent_of_method(pc - range_.begin);
  return {range_.begin + begin, std::min(range_.begin + end, range_.end)};
}

FrameRecord CodeInfo::record_of(const CodeEntry& entry) const {
  return entry.frame_record ? decode_frame_record(records_.cursor(), *entry.frame_record, format_)
                            : FrameRecord();
}

std::vector<StackSlot> CodeInfo::stack_map_of(const CodeEntry& entry) const {
  return entry.stack_map ? decode_stack_map(stack_maps_.cursor().from(*entry.stack_map))
                         : std::vector<StackSlot>();
}

Address CodeInfo::element(const ArrayBytes& array, std::uint64_t index) const {
  const std::uint64_t inside = std::min<std::uint64_t>(index, array.bytes().size());
  return image_.decode(array.cursor().from(inside * kWord).read<std::uint64_t>());
}

std::uint64_t CodeInfo::index_bytes(const ArrayBytes& array) const {
  return array.bytes().size() / kWord <= UINT16_MAX ? 2 : 4;
}

std::optional<CodeInfo::MethodRow> CodeInfo::row_of(const RecordedFrame& frame) const {
  MethodRow row{frame.class_or_method, frame.name};
  if (format_ == FrameFormat::method_table) {
    if (row.first >= methods_.bytes().size() / method_row_bytes_) return std::nullopt;
    Cursor stored = methods_.cursor().from(row.first * method_row_bytes_);
    const auto read_index = [&](const ArrayBytes& array) -> std::uint64_t {
      return index_bytes(array) == 2 ? stored.read<std::uint16_t>() : stored.read<std::uint32_t>();
    };
    row.first = read_index(classes_);
    row.second = read_index(names_);
  }
  return row.first < classes_.bytes().size() / kWord && row.second < names_.bytes().size() / kWord
             ? std::optional(row)
             : std::nullopt;
}

Method CodeInfo::method_of(const RecordedFrame& frame) const {
  const std::optional<MethodRow> row = row_of(frame);
  if (!row) throw CorruptData(records_.cursor().address(), "a frame record names no method");
  Method method{.name = image_.text_of(element(names_, row->second)),
                .is_native = frame.line == RecordedFrame::kNativeLine};
  if (const JavaClass* owner = hubs_.classes().at(element(classes_, row->first))) {
    method.class_name = owner->name;
    method.file = hubs_.source_file_of(*owner);
  }
  return method;
}

std::vector<Frame> frames_of(
    const FrameRecord& record,
    const std::function<std::shared_ptr<const Method>(const RecordedFrame&)>& method_of) {
  std::vector<Frame> frames;
  frames.reserve(record.frames.size());
  for (const RecordedFrame& each : record.frames) {
    frames.push_back({.kind = each.line == RecordedFrame::kNativeLine ? FrameKind::native_method
                                                                      : FrameKind::compiled,
                      .inlined = &each != &record.frames.back(),
                      .line = each.line >= 0 ? std::optional<int>(each.line) : std::nullopt,
                      .java_method = method_of(each),
                      .bci = each.bci >= 0 ? std::optional<int>(each.bci) : std::nullopt});
  }
  return frames;
}

}  // namespace vmcore::native_image
