#pragma once

#include <map>
#include <set>

#include "formats/jfr/recovery/salvage.hpp"

namespace vmcore::jfr {

/// Which constants the records of a chunk use, and which they define.
class Keys {
 public:
  explicit Keys(const Schema& schema) : schema_(&schema) {}

  // Both throw CorruptData unless the bytes are exactly what the schema says.
  void add_event(const Type& type, Stream body);
  void add_pools(const Pools& pools);
  void add(const Keys& other);

  void use(const Type& pool, std::uint64_t key) { used_[pool.id].insert(key); }
  bool defines(const Type& pool, std::uint64_t key) const;
  /// Those that are used and not defined, in order. Zero is null, and not among them.
  std::vector<std::uint64_t> missing(const Type& pool) const;

 private:
  void add_value(const Type& type, Stream& in);

  const Schema* schema_;
  std::map<std::uint64_t, std::set<std::uint64_t>> used_;
  std::map<std::uint64_t, std::set<std::uint64_t>> defined_;
};

/// The type of that name, or null.
const Type* find_type(const Schema& schema, std::string_view name);

}  // namespace vmcore::jfr
