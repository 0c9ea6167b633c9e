#include "hotspot/code/debug_info.hpp"

#include "hotspot/classes/metadata.hpp"
#include "hotspot/code/method_tables.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

enum class ValueTag : std::uint32_t {
  location,
  int32,
  reference,
  int64,
  float64,
  object,
  object_seen_before,
  box,
  marker,
  merge,
};

std::uint64_t with_bits_reversed(std::uint32_t bits) {
  std::uint32_t reversed = 0;
  for (int i = 0; i < 32; ++i, bits >>= 1) reversed = reversed << 1 | (bits & 1);
  return reversed;
}

}  // namespace

std::uint32_t DebugInfo::number(Cursor& at) const {
  return read_unsigned5(at, formats_.stream_bias);
}

std::vector<Scope> DebugInfo::scopes(std::uint32_t offset) const {
  constexpr std::uint64_t kLongestMethod = 65536;
  std::vector<Scope> chain;
  while (offset != 0) {
    Cursor at = stream_.from(offset);
    const Address start = at.address();
    if (chain.size() == StackLimits::kInliningDepth) {
      throw CorruptData(
          start,
          fmt::format("the chain of inlined scopes at {} has a cycle or is too long", start));
    }
    offset = number(at);
    chain.push_back(
        {number(at),
         static_cast<int>(checked_count(number(at), kLongestMethod, start, "the bci")) - 1,
         number(at), number(at), number(at)});
  }
  return chain;
}

std::vector<ScopeValue> DebugInfo::values(std::uint32_t offset) {
  if (offset == 0) return {};
  Cursor at = stream_.from(offset);
  return read_list(at, 0);
}

std::vector<ScopeMonitor> DebugInfo::monitors(std::uint32_t offset) {
  if (offset == 0) return {};
  Cursor at = stream_.from(offset);
  std::vector<ScopeMonitor> list(
      checked_count(number(at), StackLimits::kMonitors, stream_.address(), "the monitor count"));
  for (ScopeMonitor& monitor : list) {
    number(at);  // where the lock word is
    monitor.owner = read_value(at, 0);
    monitor.eliminated = at.read<std::uint8_t>() != 0;
  }
  return list;
}

const ScopeObject& DebugInfo::object(std::uint64_t id) const {
  const auto found = objects_.find(id);
  if (found == objects_.end()) {
    throw CorruptData(stream_.address(),
                      fmt::format("the debug information at {} has no scalar-replaced object {}",
                                  stream_.address(), id));
  }
  return found->second;
}

std::vector<ScopeValue> DebugInfo::read_list(Cursor& at, unsigned depth) {
  std::vector<ScopeValue> list;
  for (std::uint32_t count = number(at); count > 0; --count) list.push_back(read_value(at, depth));
  return list;
}

ScopeValue DebugInfo::read_value(Cursor& at, unsigned depth) {
  using Kind = ScopeValue::Kind;
  const Address start = at.address();
  if (++values_read_ > StackLimits::kValues || depth > StackLimits::kVirtualObjectDepth) {
    throw CorruptData(start, fmt::format("the values at {} are too many or too deep", start));
  }
  const auto signed_half = [&] {
    return std::uint64_t{static_cast<std::uint32_t>(read_signed5(at, formats_.stream_bias))};
  };
  const auto tag = static_cast<ValueTag>(number(at));
  switch (tag) {
    case ValueTag::location:
      return {Kind::location, number(at)};
    case ValueTag::int32:
      return {Kind::int32, signed_half()};
    case ValueTag::reference:
      return {Kind::reference, number(at)};
    case ValueTag::int64: {
      const std::uint64_t low = signed_half();
      return {Kind::int64, signed_half() << 32 | low};
    }
    case ValueTag::float64: {
      const std::uint64_t high = with_bits_reversed(number(at));
      return {Kind::float64, high << 32 | with_bits_reversed(number(at))};
    }
    case ValueTag::object:
    case ValueTag::box:
    case ValueTag::merge:
      return read_object(at, tag == ValueTag::merge, depth + 1);
    case ValueTag::object_seen_before:
      return {Kind::object, number(at)};
    case ValueTag::marker:
      return {};
  }
  throw CorruptData(start, fmt::format("the value at {} has the unknown tag {}", start,
                                       static_cast<std::uint32_t>(tag)));
}

ScopeValue DebugInfo::read_object(Cursor& at, bool is_merge, unsigned depth) {
  const std::uint32_t id = number(at);
  ScopeObject read{.is_merge = is_merge};
  if (is_merge) {
    read.selector = read_value(at, depth);
    read.allocated = read_value(at, depth);
    read.candidates = read_list(at, depth);
  } else {
    if (formats_.virtual_objects_have_root_flag) at.skip(1);
    read.mirror = read_value(at, depth);
    read.fields = read_list(at, depth);
  }
  objects_.emplace(id, std::move(read));
  return {ScopeValue::Kind::object, id};
}

}  // namespace vmcore::hotspot
