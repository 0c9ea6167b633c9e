#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "vmcore/cpu/cpu.hpp"
#include "vmcore/elf/loaded_image.hpp"

struct Elf;
struct Dwarf_CFI_s;

namespace vmcore::elf {

/// One image's .eh_frame, as it is in the process's memory. Safe to share between threads.
class CallFrames {
 public:
  /// The table is empty if the image has none, or its bytes are not available.
  CallFrames(const Cpu& cpu, const AddressSpace& memory, const LoadedImage& image);
  ~CallFrames();

  bool empty() const { return table_ == nullptr; }

  /// The caller's registers, by the rules at `pc`, or nothing if there are no rules there. The
  /// outermost frame's caller has a null pc. Throws CorruptData if the rules cannot be followed.
  std::optional<Registers> caller_of(const Registers& callee, Address pc) const;

 private:
  struct Rules;
  const Rules* rules_at(Address pc) const;

  const Cpu& cpu_;
  const AddressSpace& memory_;
  std::vector<std::uint8_t> file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> table_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<Address, std::unique_ptr<const Rules>> rules_;
};

}  // namespace vmcore::elf
