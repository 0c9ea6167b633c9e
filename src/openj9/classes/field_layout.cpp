#include "openj9/classes/field_layout.hpp"

#include <algorithm>

#include "vmcore/base/address.hpp"

namespace vmcore::openj9 {
namespace {

constexpr std::uint64_t kSingleBytes = 4;

struct FieldCounts {
  std::uint64_t wide = 0;
  std::uint64_t references = 0;
  std::uint64_t singles = 0;

  FieldCounts with(const std::vector<FieldSize>& fields) const {
    return {wide + std::ranges::count(fields, FieldSize::wide),
            references + std::ranges::count(fields, FieldSize::reference),
            singles + std::ranges::count(fields, FieldSize::single)};
  }

  std::uint64_t bytes(std::uint64_t reference_bytes) const {
    return wide * kWord + references * reference_bytes + singles * kSingleBytes;
  }
};

/// From `start` come the wide fields, the references and the singles, with the room of `areas`. The
/// first single goes into the gap instead, or without one the first compressed reference.
std::vector<std::uint64_t> place_fields(const LayoutRequest& request, const FieldCounts& areas,
                                        std::uint64_t start, std::optional<std::uint64_t> gap) {
  const bool has_single = FieldCounts().with(request.declared).singles != 0;
  const FieldSize filler = !has_single && request.reference_bytes == kSingleBytes
                               ? FieldSize::reference
                               : FieldSize::single;
  const std::array sizes{kWord, request.reference_bytes, kSingleBytes};
  const std::uint64_t references = start + areas.wide * kWord;
  std::array next{start, references, references + areas.references * request.reference_bytes};
  std::vector<std::uint64_t> offsets;
  bool is_gap_free = gap.has_value();
  for (const FieldSize field : request.declared) {
    if (field == filler && std::exchange(is_gap_free, false)) {
      offsets.push_back(gap.value_or(0));
    } else {
      const auto area = static_cast<std::size_t>(field);
      offsets.push_back(next.at(area));
      next.at(area) += sizes.at(area);
    }
  }
  return offsets;
}

/// The declared fields get cache lines of their own, after the inherited and the hidden ones.
InstanceLayout lay_out_contended(const LayoutRequest& request) {
  const FieldCounts own = FieldCounts().with(request.declared);
  const std::uint64_t shared = request.header_bytes + request.inherited_bytes +
                               FieldCounts().with(request.hidden).bytes(request.reference_bytes);
  const std::uint64_t start = shared / kWord * kWord + request.cache_line;
  return {place_fields(request, own, start - request.header_bytes, std::nullopt),
          align_up(start + own.bytes(request.reference_bytes), request.cache_line) -
              request.header_bytes};
}

}  // namespace

InstanceLayout lay_out_instance(const LayoutRequest& request) {
  if (request.cache_line != 0) return lay_out_contended(request);
  const FieldCounts all = FieldCounts().with(request.declared).with(request.hidden);
  const bool is_compressed = request.reference_bytes == kSingleBytes;
  std::uint64_t start = request.inherited_bytes;
  std::optional<std::uint64_t> gap = request.inherited_gap;
  const bool needs_alignment = all.wide != 0 || (!is_compressed && all.references != 0);
  if (needs_alignment && (request.header_bytes + start) % kWord != 0) {
    gap = start;
    start += kSingleBytes;
  }
  const bool fills_gap = gap && (all.singles != 0 || (is_compressed && all.references != 0));
  const std::uint64_t end =
      start + all.bytes(request.reference_bytes) - (fills_gap ? kSingleBytes : 0);
  return {place_fields(request, all, start, gap),
          align_up(request.header_bytes + end, kWord) - request.header_bytes};
}

}  // namespace vmcore::openj9
