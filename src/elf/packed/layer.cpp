#include "elf/packed/layer.hpp"

#include <cstring>

#include "vmcore/base/core_limits.hpp"

namespace vmcore::elf {

Bytes Layer::peek(std::size_t count) {
  if (ahead_.size() >= count || has_ended_) return ahead_;
  if (!ahead_.empty()) std::memmove(block_.data(), ahead_.data(), ahead_.size());
  Room room = Room(block_).subspan(ahead_.size());
  while (!room.empty() && !has_ended_) fill(room);
  const Bytes filled = Bytes(block_).first(kBlock - room.size());
  produced_ += filled.size() - ahead_.size();
  if (produced_ > CoreLimits::kUnpackedBytes) throw OversizedPacking();
  ahead_ = filled;
  return ahead_;
}

}  // namespace vmcore::elf
