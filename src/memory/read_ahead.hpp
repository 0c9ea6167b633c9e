#pragma once

#include <algorithm>

#include "memory/page_loader.hpp"
#include "vmcore/memory/address_space.hpp"

namespace vmcore {

/// Keeps the disk busy ahead of a reader that goes up through a range of a core. Page faults alone
/// ask it for too little at a time.
class ReadAhead {
 public:
  /// Other readers take all that follows `range`, up to `stretch_end`.
  ReadAhead(PageLoader& loader, const AddressSpace& memory, AddressRange range, Address stretch_end)
      : loader_(loader),
        memory_(memory),
        range_(range),
        stretch_end_(std::max(stretch_end, range.end)),
        asked_until_(range.begin + kLead) {}

  /// Asks for the first bytes. Call it some time before the reader begins.
  void start() const { ask_for({range_.begin, asked_until_}); }
  void reached(Address address) {
    if (address + kLead < asked_until_ + PageLoader::kStep) return;
    const Address from = std::max(asked_until_, address);
    asked_until_ = address + kLead;
    ask_for({from, asked_until_});
  }

 private:
  static constexpr std::uint64_t kLead = 4U << 20;

  void ask_for(AddressRange part) const;

  PageLoader& loader_;
  const AddressSpace& memory_;
  AddressRange range_;
  Address stretch_end_;
  Address asked_until_;
};

}  // namespace vmcore
