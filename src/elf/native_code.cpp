#include "vmcore/elf/native_code.hpp"

#include <linux/auxvec.h>

#include <utility>
#include "elf/caller_guess.hpp"
#include "elf/demangle.hpp"
#include "elf/library_image.hpp"
#include "vmcore/base/error.hpp"
#include "vmcore/base/native_limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {

class NativeCode::Walk {
 public:
  Walk(const NativeCode& code, const UnwindStart& start)
      : code_(code),
        cpu_(*code.process_.cpu),
        memory_(code.process_.memory),
        at_(start),
        keeps_registers_(start.keeps_registers) {
    const Registers& given = start.registers;
    at_.registers = cpu_.moved_to(given, given.pc, given.sp, given.fp);
  }

  NativeStack run() && {
    try {
      while (step()) {
        if (stack_.frames.size() >= NativeLimits::kFrames ||
            stack_.signal_frames.size() > NativeLimits::kSignalFrames) {
          throw CorruptData(sp(), "there are more native frames than the limit");
        }
      }
    } catch (const CorruptData& damage) {
      stack_.broken_because = damage.what();
    }
    return std::move(stack_);
  }

 private:
  Address pc() const { return at_.registers.pc; }
  Address sp() const { return at_.registers.sp; }

  /// Records one frame and moves to its caller. Returns false at the end of the run.
  bool step() {
    const Address inside = at_.is_return ? pc() - 1 : pc();
    const Image* image = code_.image_at(inside);
    if (image == nullptr && !at_.is_wild_jump) {
      // Generated code ends the run. What was not dumped may be such code.
      const Segment* segment = memory_.segment_at(inside);
      if (segment != nullptr && (segment->executable || segment->data == nullptr)) {
        stack_.generated_caller = at_.registers;
        return false;
      }
      throw CorruptData(sp(), fmt::format("the frame at {} has no code at {}", sp(), pc()));
    }
    if (const auto signal =
            at_.is_return ? signal_frame_at(code_.process_, pc(), sp()) : std::nullopt) {
      add({pc(), sp(), false, stack_.lacked_rules, /*returns_from_signal=*/true});
      stack_.signal_frames.push_back(*signal);
      trusts_sp_ = true;
      at_ = {signal->registers, false, signal->access == MemoryAccess::execute, at_.limit};
      return true;
    }
    add({pc(), sp(), at_.is_return, stack_.lacked_rules});

    const Registers caller =
        at_.is_wild_jump ? cpu_.caller_of_leaf(memory_, at_.registers) : caller_in(*image, inside);
    if (!caller.pc) return false;
    // Where calls push nothing, a leaf may share its caller's sp.
    const Address lowest = at_.is_return ? sp() + 1 : sp();
    if (caller.sp < lowest || memory_.presence(caller.sp - 1) == Presence::unmapped) {
      throw CorruptData(sp(), fmt::format("the frame at {} has its caller at {}", sp(), caller.sp));
    }
    // A handler on an alternate stack may start above the limit.
    if (sp() < at_.limit && caller.sp >= at_.limit) return false;
    at_ = {caller, true, false, at_.limit};
    return true;
  }

  void add(const NativeFrame& frame) {
    stack_.frames.push_back(frame);
    if (keeps_registers_) stack_.registers.push_back(at_.registers);
  }

  Registers caller_in(const Image& image, Address inside) {
    const bool trusts_sp = std::exchange(trusts_sp_, true);
    if (auto caller = image.eh_frame().caller_of(at_.registers, inside, trusts_sp)) return *caller;
    if (auto caller = image.debug_frame().caller_of(at_.registers, inside, trusts_sp))
      return *caller;
    stack_.lacked_rules = true;
    trusts_sp_ = cpu_.frame_record_ends_frame;
    if (auto caller = CallerGuess(code_, at_).find()) return *caller;
    // An interpreter's glue has no rules, and ends the run anyway.
    constexpr std::uint64_t kGlueBytes = 256;
    if (at_.limit - sp() <= kGlueBytes) return {};
    throw CorruptData(
        pc(), fmt::format("there are no unwind rules for {}{}", pc(),
                          image.eh_frame().empty()
                              ? "; if its library is not in the core, --sysroot can supply it"
                              : " in its library"));
  }

  const NativeCode& code_;
  const Cpu& cpu_;
  const AddressSpace& memory_;
  UnwindStart at_;
  bool keeps_registers_;
  bool trusts_sp_ = true;
  NativeStack stack_;
};

NativeCode::NativeCode(const Process& process)
    : process_(process), vdso_(process.auxiliary_value(AT_SYSINFO_EHDR).value_or(0)) {
  for (const Module& module : process.modules) {
    if (module.is_elf) libraries_.emplace(module.range.begin, &module);
  }
}

NativeCode::~NativeCode() = default;

const NativeCode::Image* NativeCode::image_at(Address address) const {
  const auto after = libraries_.upper_bound(address);
  const Module* module = after != libraries_.begin() ? std::prev(after)->second : nullptr;
  if (module != nullptr && !module->range.contains(address)) module = nullptr;
  // The vDSO is no file, so the core does not list it; it is a segment that starts with a header.
  const Segment* segment = process_.memory.segment_at(address);
  // It may lie in the gap that alignment leaves between the segments of a library.
  if (segment != nullptr && segment->range.begin == vdso_) module = nullptr;
  if (module == nullptr && (segment == nullptr || segment->writable)) return nullptr;
  const Address base = module != nullptr ? module->range.begin : segment->range.begin;

  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = images_.try_emplace(base);
  if (!is_new) return known->second.get();
  if (auto loaded = module != nullptr ? LoadedImage::of(process_.memory, *module)
                                      : LoadedImage::at(process_.memory, base)) {
    known->second = std::make_unique<Image>(process_, std::move(*loaded), base, module);
  }
  return known->second.get();
}

NativeStack NativeCode::unwind(const UnwindStart& start) const {
  return Walk(*this, start).run();
}

CodeLocation NativeCode::locate(const NativeFrame& frame) const {
  const Address inside = frame.is_return ? frame.pc - 1 : frame.pc;
  const Image* image = image_at(inside);
  if (image == nullptr) return {};
  CodeLocation location{image->module != nullptr ? image->module->path : "[vdso]",
                        frame.pc - image->base};
  if (const std::optional<Symbol> symbol = image->symbols().covering(inside)) {
    location.symbol = from_utf8(demangle(symbol->name));
    location.symbol_offset = frame.pc - symbol->range.begin;
  }
  return location;
}

std::vector<SourceFrame> NativeCode::source_of(const NativeFrame& frame) const {
  const Address inside = frame.is_return ? frame.pc - 1 : frame.pc;
  const Image* image = image_at(inside);
  if (image == nullptr) return {};
  return image->dwarf().source_at(inside.value() - image->loaded.bias());
}

AddressRange NativeCode::function_at(Address pc) const {
  const Image* image = image_at(pc);
  if (image == nullptr) return {};
  const std::optional<Symbol> symbol = image->symbols().covering(pc);
  return symbol ? symbol->range : function_by_unwind_index(process_.memory, image->loaded, pc);
}

std::string NativeCode::import_called_by(const Instruction& instruction) const {
  const Image* image = image_at(instruction.range.begin);
  const Address slot = instruction.target
                           ? process_.cpu->plt_slot(process_.memory, instruction.target)
                           : instruction.data;
  std::string name;
  if (image != nullptr && slot && instruction.flow != ControlFlow::next)
    Findings().attempt("an import", [&] { name = image->loaded.import_at(slot); });
  return name;
}

AddressRange NativeCode::extent_of_symbol(const Module& module, std::string_view name) const {
  const Image* image = image_at(module.range.begin);
  return image != nullptr ? image->symbols().extent_of(name).value_or(AddressRange())
                          : AddressRange();
}

std::optional<Address> NativeCode::find_symbol(const Module& module, std::string_view name) const {
  const AddressRange extent = extent_of_symbol(module, name);
  return extent.empty() ? std::nullopt : std::optional(extent.begin);
}

std::string demangle_type(std::string_view name) {
  constexpr std::string_view kLead = "typeinfo for ";
  const std::string whole = from_utf8(demangle(fmt::format("_ZTI{}", name)));
  return whole.starts_with(kLead) ? whole.substr(kLead.size()) : std::string(name);
}

}  // namespace vmcore::elf
