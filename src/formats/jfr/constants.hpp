#pragma once

#include "formats/jfr/chunk.hpp"

namespace vmcore::jfr {

/// Where a chunk's constants are: the threads, stacks, classes and strings that events name by key.
class Constants {
 public:
  explicit Constants(const Chunk& chunk) : chunk_(chunk) {}

  /// Keeps the entries before any damage, and throws at it.
  void add_checkpoint(Stream in);
  /// Comes between the last add_checkpoint() and the first find().
  void seal();

  struct Entry {
    std::uint64_t pool;
    std::uint64_t key;
    std::int64_t ticks;  ///< of its checkpoint
    std::uint64_t offset;
    std::uint64_t size;
  };

  /// The entry for an event that ended at `ticks`, or null. Only format 0.9 reuses keys.
  const Entry* find(const Type& pool, std::uint64_t key, std::int64_t ticks) const;
  Stream value_of(const Entry& entry) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add_pool(Stream& in, unsigned id_width, std::int64_t ticks);

  const Chunk& chunk_;
  std::vector<Entry> entries_;
};

}  // namespace vmcore::jfr
