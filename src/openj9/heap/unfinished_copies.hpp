#pragma once

#include <deque>

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// The scavenger overwrites an object's header with the address of its copy before it copies it.
/// This finishes the copies that its threads were stopped in, from the header on their stacks.
class UnfinishedCopies {
 public:
  explicit UnfinishedCopies(const Vm& vm);

  /// Where the copies are. Each lies at the start of a buffer that has yet to give it its room.
  const std::vector<AddressRange>& ranges() const { return ranges_; }
  /// `memory` with their bytes. It must not outlive this.
  AddressSpace finished_in(const AddressSpace& memory) const;

 private:
  bool finish(const Vm& vm, Address original, std::uint64_t header);

  std::vector<AddressRange> ranges_;
  std::deque<std::uint64_t> headers_;
  std::vector<Segment> patches_;
};

}  // namespace vmcore::openj9
