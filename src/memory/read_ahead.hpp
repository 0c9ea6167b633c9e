#pragma once

#include <algorithm>

#include "vmcore/memory/address_space.hpp"

namespace vmcore {

/// Keeps the disk busy ahead of a reader that goes up through a range of a core. Page faults alone
/// ask it for too little at a time.
class ReadAhead {
 public:
  ReadAhead(const AddressSpace& memory, AddressRange range)
      : memory_(memory), range_(range), asked_until_(range.begin + kLead) {}

  /// Asks for the first bytes. Call it some time before the reader begins.
  void start() const { ask_for({range_.begin, asked_until_}); }
  void reached(Address address) {
    if (address + kLead < asked_until_ + kStep) return;
    const Address from = std::max(asked_until_, address);
    asked_until_ = address + kLead;
    ask_for({from, asked_until_});
  }

 private:
  static constexpr std::uint64_t kLead = 4U << 20;
  // The kernel cuts a request down to what the device takes at once, which is seldom less.
  static constexpr std::uint64_t kStep = 256U << 10;

  void ask_for(AddressRange part) const;

  const AddressSpace& memory_;
  AddressRange range_;
  Address asked_until_;
};

}  // namespace vmcore
