#include "formats/hprof/records.hpp"

#include <array>
#include <utility>

namespace vmcore::hprof {
namespace {

constexpr std::uint64_t kOverrunBytes = 8;

}  // namespace

std::uint8_t type_code(JavaKind kind) {
  constexpr std::array<std::uint8_t, 9> kByKind{4, 8, 5, 9, 10, 11, 6, 7, 2};
  return kByKind.at(static_cast<std::size_t>(kind));
}

void RecordBuffer::reserve(std::uint64_t bytes) {
  const std::uint64_t needed = size_ + bytes + kOverrunBytes;
  if (needed > bytes_.size()) bytes_.resize(needed + needed / 2);
}

BigEndianWriter RecordBuffer::raw(std::uint64_t bytes) {
  close_segment();
  reserve(bytes);
  return {bytes_.data() + std::exchange(size_, size_ + bytes)};
}

void RecordBuffer::begin_record(Tag tag, std::uint32_t bytes) {
  constexpr std::uint32_t kMicrosecondsLater = 0;
  raw(1 + 4 + 4).u1(static_cast<std::uint8_t>(tag)).u4(kMicrosecondsLater).u4(bytes);
}

BigEndianWriter RecordBuffer::record(Tag tag, std::uint32_t bytes) {
  begin_record(tag, bytes);
  return raw(bytes);
}

void RecordBuffer::prepare_entry(std::uint64_t bytes) {
  if (segment_start_ == 0 || size_ + bytes > segment_start_ + segment_bytes_) {
    begin_record(Tag::segment, 0);
    segment_start_ = size_;
  }
  reserve(bytes);
  quick_end_ = std::min(bytes_.size() - kOverrunBytes, segment_start_ + segment_bytes_);
}

void RecordBuffer::close_segment() {
  if (segment_start_ == 0) return;
  BigEndianWriter{&bytes_[segment_start_ - 4]}.u4(size_ - segment_start_);
  segment_start_ = 0;
  quick_end_ = 0;
}

std::string_view RecordBuffer::take() {
  close_segment();
  return as_text(Bytes(bytes_).first(std::exchange(size_, 0)));
}

std::uint64_t Names::id_of(const std::string& name) {
  const auto [entry, is_new] = ids_.try_emplace(name, ids_.size() + 1);
  if (is_new) records_.record(Tag::text, kIdBytes + name.size()).u8(entry->second).text(name);
  return entry->second;
}

}  // namespace vmcore::hprof
