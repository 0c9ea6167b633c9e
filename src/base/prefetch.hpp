#pragma once

namespace vmcore {

/// Starts loading the cache line of any address, valid or not. Use this, never the builtin alone:
/// GCC takes a function that only prefetches for one without effect, and drops the calls to it.
inline void load_early(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace vmcore
