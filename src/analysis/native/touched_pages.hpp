#pragma once

#include <functional>
#include "vmcore/memory/process.hpp"

namespace vmcore {

/// The memory that the process had touched. The kernel leaves a hole in a core for each page that
/// it had not. In any other core, a page counts unless it is all zeros.
class TouchedPages {
 public:
  TouchedPages(const Process& process, unsigned jobs);

  bool is_exact() const { return is_exact_; }
  /// Counts these too, whatever they hold.
  void add(std::vector<AddressRange> ranges);
  std::uint64_t bytes_in(AddressRange range) const;
  /// The touched parts of `range`.
  std::vector<AddressRange> parts_of(AddressRange range) const;

 private:
  std::uint64_t bytes_below(Address address) const;

  bool is_exact_ = false;
  std::vector<AddressRange> ranges_;         // in order, and apart
  std::vector<std::uint64_t> bytes_before_;  // each of them
};

std::uint64_t bytes_that_are_not_zero(const Process& process, const Segment& segment);

/// A quick guess at the touched bytes outside files and what is skipped.
std::uint64_t estimate_anonymous_bytes(const Process& process,
                                       const std::function<bool(Address)>& is_skipped);

}  // namespace vmcore
