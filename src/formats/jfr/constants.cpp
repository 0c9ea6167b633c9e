#include "formats/jfr/constants.hpp"

#include <algorithm>
#include <tuple>

namespace vmcore::jfr {

void Constants::add_checkpoint(Stream in) {
  const std::int64_t ticks = in.signed_integer(8);
  in.integer(8);
  if (chunk_.header.encoding == Encoding::legacy) {
    while (!in.at_end()) add_pool(in, 4, ticks);
    return;
  }
  in.integer(8);
  in.skip(1);
  for (std::uint64_t left = in.count(); left != 0; --left) add_pool(in, 8, 0);
}

void Constants::add_pool(Stream& in, unsigned id_width, std::int64_t ticks) {
  const std::uint64_t id = in.integer(id_width);
  const std::uint64_t count = in.count();
  if (count == 0) return;
  const auto pool = chunk_.schema->pools.find(id);
  if (pool == chunk_.schema->pools.end()) in.fail(fmt::format("the pool {} is not declared", id));
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t key = in.integer(pool->second->key_width);
    const Address start = in.address();
    skip_value(*pool->second, in);
    entries_.push_back({id, key, ticks, start.value() - chunk_.offset, in.address() - start});
  }
}

void Constants::seal() {
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.pool, entry.key, entry.ticks, entry.offset);
  });
}

const Constants::Entry* Constants::find(const Type& pool, std::uint64_t key,
                                        std::int64_t ticks) const {
  if (chunk_.header.encoding != Encoding::legacy) ticks = 0;
  const auto matches = [&](const Entry& entry) {
    return entry.pool == pool.id && entry.key == key;
  };
  // A checkpoint follows the events that use it, so the first one since the event applies.
  const auto next = std::ranges::lower_bound(
      entries_, std::tuple(pool.id, key, ticks), {},
      [](const Entry& entry) { return std::tuple(entry.pool, entry.key, entry.ticks); });
  if (next != entries_.end() && matches(*next)) return &*next;
  return next != entries_.begin() && matches(next[-1]) ? &next[-1] : nullptr;
}

Stream Constants::value_of(const Entry& entry) const {
  return {chunk_.stream_at(entry.offset).split(entry.size), chunk_.header.encoding};
}

}  // namespace vmcore::jfr
