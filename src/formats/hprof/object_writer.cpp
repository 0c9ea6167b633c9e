#include "formats/hprof/object_writer.hpp"

#include <algorithm>

#include "vmcore/model/object.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore::hprof {
namespace {

using Form = CopyPlan::Form;

Entry array_tag(const CopyPlan& plan) {
  return plan.form == Form::object_array ? Entry::object_array : Entry::primitive_array;
}

/// An array's entry, less its tag.
std::uint64_t array_entry_bytes(const CopyPlan& plan, std::uint64_t length) {
  constexpr std::uint64_t kCommon = kIdBytes + 4 + 4;
  return plan.form == Form::object_array ? kCommon + kIdBytes + length * kIdBytes
                                         : kCommon + 1 + length * plan.element_bytes;
}

BigEndianWriter write_array_header(BigEndianWriter out, Address array, const CopyPlan& plan,
                                   std::uint32_t length) {
  out.id(array).u4(kNoTrace).u4(length);
  return plan.form == Form::object_array ? out.id(plan.class_id) : out.u1(plan.element_type);
}

template <class Element>
void copy_swapped(const std::uint8_t* elements, std::uint64_t count, BigEndianWriter out) {
  for (std::uint64_t i = 0; i < count; ++i) out.put(load<Element>(elements + i * sizeof(Element)));
}

}  // namespace

std::uint32_t fitting_length(const CopyPlan& plan, std::uint32_t length,
                             std::uint32_t segment_bytes) {
  const std::uint64_t empty = array_entry_bytes(plan, 0);
  const std::uint64_t room = segment_bytes - std::min<std::uint64_t>(1 + empty, segment_bytes);
  return std::min<std::uint64_t>(length, room / (array_entry_bytes(plan, 1) - empty));
}

ObjectWriter::ObjectWriter(const Runtime& runtime, const Contents& contents,
                           std::span<const CopyPlan> plans, const HprofOptions& options,
                           Findings& findings)
    : runtime_(runtime),
      contents_(contents),
      written_(contents.written.view()),
      plans_(plans),
      options_(options),
      findings_(findings),
      decoder_(runtime),
      memory_(runtime.memory()),
      records_(options.segment_bytes) {}

const std::uint8_t* ObjectWriter::gather(Address address, std::uint64_t size) {
  const AddressSpace& memory = runtime_.memory();
  gathered_.assign(size + 1, 0);
  const std::span bytes = std::span(gathered_).first(size);
  if (!memory.try_copy(address, bytes)) {
    const Bytes start = memory.view(address);
    gathered_.assign(size + 1, 0);
    std::copy_n(start.begin(), std::min(size, start.size()), gathered_.begin());
    findings_.attempt("the end of an object, which is written as zeros",
                      [&] { memory.fault(address, size); });
  }
  return gathered_.data();
}

void ObjectWriter::note_missing_target(Address target, Address holder) {
  if (!contents_.is_dangling(target)) return;
  ++dangling_.count;
  std::vector<Address>& holders = dangling_.holders;
  if (holders.size() < Limits::kSuspects && (holders.empty() || holders.back() != holder))
    holders.push_back(holder);
}

template <class Stored>
[[gnu::always_inline]] inline Address ObjectWriter::target_at(const std::uint8_t* bytes,
                                                              Address holder,
                                                              std::uint64_t offset) {
  const Address target = decoder_.target_of(load<Stored>(bytes), holder + offset);
  if (!target) return {};
  if (written_.contains(target)) [[likely]]
    return target;
  note_missing_target(target, holder);
  return {};
}

template <class Stored>
[[gnu::always_inline]] inline void ObjectWriter::write_instance(Address object,
                                                                const CopyPlan& plan) {
  const std::uint8_t* bytes = bytes_of(object, plan.fixed_bytes);
  std::uint8_t* values = records_.entry(Entry::instance, 2 * kIdBytes + 4 + 4 + plan.value_bytes)
                             .id(object)
                             .u4(kNoTrace)
                             .id(plan.class_id)
                             .u4(plan.value_bytes)
                             .at;
  if (options_.redact) [[unlikely]] {
    std::memset(values, 0, plan.value_bytes);
  } else {
    for (const auto [from, to] : plan.primitives)
      BigEndianWriter{values + to}.u8(load<std::uint64_t>(bytes + from));
    for (const auto [from, to] : plan.early_bytes) values[to] = bytes[from];
  }
  for (const auto [from, to] : plan.references)
    BigEndianWriter{values + to}.id(target_at<Stored>(bytes + from, object, from));
}

template <class Stored>
[[gnu::always_inline]] inline void ObjectWriter::write_elements(Address array, const CopyPlan& plan,
                                                                Address start,
                                                                const std::uint8_t* elements,
                                                                std::uint64_t count,
                                                                BigEndianWriter out) {
  if (plan.form == Form::object_array) {
    for (std::uint64_t i = 0; i < count; ++i)
      out.id(target_at<Stored>(elements + i * sizeof(Stored), array,
                               start - array + i * sizeof(Stored)));
  } else if (options_.redact) {
    std::memset(out.at, 0, count * plan.element_bytes);
  } else if (plan.element_bytes == 1) {
    std::memcpy(out.at, elements, count);
  } else if (plan.element_bytes == 2) {
    copy_swapped<std::uint16_t>(elements, count, out);
  } else if (plan.element_bytes == 4) {
    copy_swapped<std::uint32_t>(elements, count, out);
  } else {
    copy_swapped<std::uint64_t>(elements, count, out);
  }
}

template <class Stored>
[[gnu::noinline]] void ObjectWriter::write_unusual_array(Address array, const CopyPlan& plan) {
  if (std::ranges::binary_search(contents_.large_arrays, array, {}, &HeapObject::address)) return;
  const Object object(runtime_, array);
  BigEndianWriter out =
      write_array_header(records_.entry(array_tag(plan), array_entry_bytes(plan, object.length())),
                         array, plan, object.length());
  for (const AddressRange range : object.element_ranges(0, object.length())) {
    const std::uint64_t count = range.size() / plan.element_bytes;
    write_elements<Stored>(array, plan, range.begin, bytes_of(range.begin, range.size()), count,
                           out);
    out.at += array_entry_bytes(plan, count) - array_entry_bytes(plan, 0);
  }
}

template <class Stored>
[[gnu::always_inline]] inline void ObjectWriter::write_small_array(Address array,
                                                                   const CopyPlan& plan) {
  const std::uint8_t* header = bytes_of(array, decoder_.array_header_bytes());
  const auto length = decoder_.length_of(header);
  const std::uint64_t bytes = plan.fixed_bytes + std::uint64_t{length} * plan.element_bytes;
  if (bytes >= kLargeArrayBytes / 2 || decoder_.is_split(header, array + plan.fixed_bytes))
      [[unlikely]]
    return write_unusual_array<Stored>(array, plan);
  const BigEndianWriter entry = records_.entry(array_tag(plan), array_entry_bytes(plan, length));
  write_elements<Stored>(array, plan, array + plan.fixed_bytes,
                         bytes_of(array, bytes) + plan.fixed_bytes, length,
                         write_array_header(entry, array, plan, length));
}

template <class Stored>
void ObjectWriter::write_listed() {
  const ClassId* class_id = classes_.data();
  for (const Address object : listed_) {
    const CopyPlan& plan = plans_[*class_id++];
    if (plan.is_array()) {
      write_small_array<Stored>(object, plan);
    } else if (plan.form == Form::instance ||
               mirrored_class(runtime_, object, findings_) == nullptr) {
      write_instance<Stored>(object, plan);
    }
  }
}

std::string_view ObjectWriter::write(AddressRange range) {
  // So little that the objects are still in the nearest cache once their classes are known.
  constexpr std::uint64_t kStepBytes = 1U << 13;
  for (std::uint64_t at = 0; at < range.size(); at += kStepBytes) {
    contents_.written.list(
        {range.begin + at, range.begin + std::min(at + kStepBytes, range.size())}, listed_);
    if (listed_.empty()) continue;
    classes_.resize(listed_.size());
    runtime_.heap().classes_of(listed_, classes_);
    decoder_.width() == 4 ? write_listed<std::uint32_t>() : write_listed<std::uint64_t>();
  }
  return records_.take();
}

std::string_view ObjectWriter::write(const ArraySlice& slice) {
  const Address array = slice.array.address;
  const CopyPlan& plan = plans_[slice.array.class_id];
  const std::uint64_t header_bytes = array_entry_bytes(plan, 0);
  if (slice.first == 0) {
    records_.begin_record(Tag::segment, 1 + array_entry_bytes(plan, slice.length));
    write_array_header(
        records_.raw(1 + header_bytes).u1(static_cast<std::uint8_t>(array_tag(plan))), array, plan,
        slice.length);
  }
  const std::uint8_t* elements =
      bytes_of(slice.start, std::uint64_t{slice.count} * plan.element_bytes);
  const BigEndianWriter out = records_.raw(array_entry_bytes(plan, slice.count) - header_bytes);
  decoder_.width() == 4
      ? write_elements<std::uint32_t>(array, plan, slice.start, elements, slice.count, out)
      : write_elements<std::uint64_t>(array, plan, slice.start, elements, slice.count, out);
  return records_.take();
}

}  // namespace vmcore::hprof
