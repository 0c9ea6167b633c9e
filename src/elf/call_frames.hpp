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

/// One table of an image's unwind rules. Safe to share between threads.
class CallFrames {
 public:
  /// Its .eh_frame in the process's memory. That is empty if its bytes are not available.
  CallFrames(const Cpu& cpu, const AddressSpace& memory, const LoadedImage& image);
  /// A file's .debug_frame, which may be null, and must outlive this.
  CallFrames(const Cpu& cpu, const AddressSpace& memory, Dwarf_CFI_s* table, std::uint64_t bias);
  ~CallFrames();

  bool empty() const { return table_ == nullptr; }

  /// The caller's registers, by the rules at `pc`, or nothing if there are no rules there. The
  /// outermost frame's caller has a null pc. Throws CorruptData if the rules cannot be followed.
  /// Unless `trusts_sp`, the callee's frame is found by its frame pointer.
  std::optional<Registers> caller_of(const Registers& callee, Address pc, bool trusts_sp) const;

 private:
  struct Rules;
  const Rules* rules_at(Address pc) const;

  const Cpu& cpu_;
  const AddressSpace& memory_;
  std::vector<std::uint8_t> file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> table_;
  std::uint64_t bias_ = 0;
  mutable std::mutex mutex_;
  mutable std::unordered_map<Address, std::unique_ptr<const Rules>> rules_;
};

/// From the start of the function that holds `pc` to that of the next, by the index of .eh_frame.
AddressRange function_by_unwind_index(const AddressSpace& memory, const LoadedImage& image,
                                      Address pc);

}  // namespace vmcore::elf
