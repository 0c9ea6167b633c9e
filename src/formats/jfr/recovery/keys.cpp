#include "formats/jfr/recovery/keys.hpp"

#include <algorithm>

namespace vmcore::jfr {

void Keys::add_event(const Type& type, Stream body) {
  Stream checked = body;
  skip_value(type, checked);
  if (!checked.at_end()) checked.fail("an event is longer than its fields");
  add_value(type, body);
}

void Keys::add_pools(const Pools& pools) {
  Stream in = compressed_stream(pools.bytes);
  for (std::uint64_t left = pools.count; left != 0; --left) {
    const auto pool = schema_->pools.find(in.integer(8));
    if (pool == schema_->pools.end()) in.fail("a pool is not declared");
    for (std::uint64_t entries = in.count(); entries != 0; --entries) {
      defined_[pool->first].insert(in.integer(8));
      Stream value = in;
      skip_value(*pool->second, in);
      add_value(*pool->second, value);
    }
  }
  if (!in.at_end()) in.fail("a checkpoint is longer than its pools");
}

void Keys::add(const Keys& other) {
  for (const auto& [pool, keys] : other.used_) used_[pool].insert(keys.begin(), keys.end());
  for (const auto& [pool, keys] : other.defined_) defined_[pool].insert(keys.begin(), keys.end());
}

/// skip_value() has been through the same bytes, which bounds the depth.
void Keys::add_value(const Type& type, Stream& in) {
  if (type.storage == Storage::tagged_string && Stream(in).read<std::uint8_t>() == kPooled) {
    in.skip(1);
    return use(type, in.integer(8));
  }
  if (type.storage != Storage::structure) return skip_value(type, in);
  for (const Field& field : type.fields) {
    for (std::uint64_t left = field.is_array ? in.count() : 1; left != 0; --left)
      field.pool != nullptr ? use(*field.pool, in.integer(8)) : add_value(*field.type, in);
  }
}

bool Keys::defines(const Type& pool, std::uint64_t key) const {
  const auto keys = defined_.find(pool.id);
  return keys != defined_.end() && keys->second.contains(key);
}

std::vector<std::uint64_t> Keys::missing(const Type& pool) const {
  std::vector<std::uint64_t> keys;
  const auto used = used_.find(pool.id);
  if (used == used_.end()) return keys;
  std::ranges::copy_if(used->second, std::back_inserter(keys),
                       [&](std::uint64_t key) { return key != 0 && !defines(pool, key); });
  return keys;
}

const Type* find_type(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema.types, name, &Type::name);
  return found != schema.types.end() ? &*found : nullptr;
}

}  // namespace vmcore::jfr
