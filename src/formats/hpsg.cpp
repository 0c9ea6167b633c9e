#include "vmcore/formats/hpsg.hpp"

#include "formats/big_endian.hpp"

namespace vmcore {
namespace {

constexpr std::uint64_t kHpsgUnitBytes = 8;
/// ddmlib holds lengths in an int.
constexpr std::uint64_t kLongestHpsgSegment = (std::uint64_t{1} << 31) - kHpsgUnitBytes;

}  // namespace

void HpsgWriter::add(std::span<const HeapElement> elements) {
  constexpr unsigned kKindShift = 3;
  for (const HeapElement& element : elements) {
    if (!base_) base_ = element.range.begin;
    const auto state = static_cast<std::uint8_t>(static_cast<unsigned>(element.solidity) |
                                                 static_cast<unsigned>(element.kind) << kKindShift);
    const std::uint64_t bytes = element.range.size();
    for (std::uint64_t at = 0; at < bytes; at += kLongestHpsgSegment)
      add_piece(element.range.begin - *base_ + at, std::min(bytes - at, kLongestHpsgSegment),
                state);
  }
}

void HpsgWriter::add_piece(std::uint64_t offset, std::uint64_t bytes, std::uint8_t state) {
  constexpr std::uint64_t kLongestRun = 256;
  constexpr std::uint8_t kPartial = 0x80;
  // What Android's chunks hold. A longer element has one to itself, as it must not be split.
  constexpr std::uint64_t kUsualRunBytes = 16368 - 17;
  std::uint64_t units = bytes / kHpsgUnitBytes;
  if (units == 0) return;
  const std::uint32_t heap_id = 1 + (offset >> 32);
  if (offset != end_ || heap_id != heap_id_ || end_ - start_ + bytes > kLongestHpsgSegment ||
      runs_.size() + 2 * (units / kLongestRun + 1) > kUsualRunBytes) {
    end_segment();
    switch_heap(heap_id);
    start_ = offset;
  }
  end_ = offset + units * kHpsgUnitBytes;
  while (units != 0) {
    const std::uint64_t run = std::min(units, kLongestRun);
    units -= run;
    runs_.push_back(units != 0 ? state | kPartial : state);
    runs_.push_back(run - 1);
  }
}

void HpsgWriter::end_segment() {
  if (runs_.empty()) return;
  std::array<std::uint8_t, 17> header{};
  BigEndianWriter{header.data()}
      .u4(heap_id_)
      .u1(kHpsgUnitBytes)
      .u4(start_)
      .u4(0)
      .u4((end_ - start_) / kHpsgUnitBytes);
  add_chunk("HPSG", {header, runs_});
  runs_.clear();
}

void HpsgWriter::switch_heap(std::uint32_t id) {
  if (id == heap_id_) return;
  for (const auto& [type, heap] : {std::pair("HPEN", heap_id_), std::pair("HPST", id)}) {
    std::array<std::uint8_t, 4> body{};
    BigEndianWriter{body.data()}.u4(heap);
    if (heap != 0) add_chunk(type, {body});
  }
  heap_id_ = id;
}

void HpsgWriter::add_chunk(std::string_view type, std::initializer_list<Bytes> body) {
  constexpr std::size_t kWriteAtBytes = 1U << 20;
  std::size_t bytes = 0;
  for (const Bytes part : body) bytes += part.size();
  std::array<std::uint8_t, 8> header{};
  BigEndianWriter{header.data()}.text(type).u4(bytes);
  pending_ += as_text(header);
  for (const Bytes part : body) pending_ += as_text(part);
  if (pending_.size() < kWriteAtBytes) return;
  file_.append(pending_);
  pending_.clear();
}

void HpsgWriter::commit() {
  end_segment();
  switch_heap(0);
  file_.append(pending_);
  file_.commit();
}

}  // namespace vmcore
