#include "vmcore/elf/native_code.hpp"

#include "elf/call_frames.hpp"
#include "elf/demangle.hpp"
#include "elf/symbol_table.hpp"
#include "vmcore/base/error.hpp"
#include "vmcore/base/lazy.hpp"
#include "vmcore/base/native_limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {

struct NativeCode::Image {
  Image(const Process& process, LoadedImage image, Address start, const Module* mapped)
      : cpu(*process.cpu),
        memory(process.memory),
        loaded(std::move(image)),
        base(start),
        module(mapped) {}

  const CallFrames& call_frames() const { return lazy_call_frames.make(cpu, memory, loaded); }
  const SymbolTable& symbols() const {
    return lazy_symbols.make(memory, loaded, module != nullptr ? module->file.get() : nullptr);
  }

  const Cpu& cpu;
  const AddressSpace& memory;
  LoadedImage loaded;
  Address base;
  const Module* module;  ///< null for the vDSO
  Lazy<CallFrames> lazy_call_frames;
  Lazy<SymbolTable> lazy_symbols;
};

class NativeCode::Walk {
 public:
  Walk(const NativeCode& code, const UnwindStart& start)
      : code_(code), cpu_(*code.process_.cpu), memory_(code.process_.memory), at_(start) {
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
      if (segment != nullptr && (segment->executable || segment->data == nullptr)) return false;
      throw CorruptData(sp(), fmt::format("the frame at {} has no code at {}", sp(), pc()));
    }
    if (const auto signal = at_.is_return ? signal_frame_at(pc(), sp()) : std::nullopt) {
      stack_.frames.push_back({pc(), sp(), false, stack_.lacked_rules});
      stack_.signal_frames.push_back(*signal);
      at_ = {signal->registers, false, signal->access == MemoryAccess::execute, at_.limit};
      return true;
    }
    stack_.frames.push_back({pc(), sp(), at_.is_return, stack_.lacked_rules});

    std::optional<Registers> caller =
        at_.is_wild_jump ? caller_of_leaf() : image->call_frames().caller_of(at_.registers, inside);
    if (!caller) {
      stack_.lacked_rules = true;
      caller = guess_caller(image->call_frames());
    }
    if (!caller->pc) return false;
    if (caller->sp <= sp() || memory_.presence(caller->sp - 1) == Presence::unmapped) {
      throw CorruptData(sp(),
                        fmt::format("the frame at {} has its caller at {}", sp(), caller->sp));
    }
    // A handler on an alternate stack may start above the limit.
    if (sp() < at_.limit && caller->sp >= at_.limit) return false;
    at_ = {*caller, true, false, at_.limit};
    return true;
  }

  std::optional<SignalFrame> signal_frame_at(Address return_address, Address sp) const {
    if (!cpu_.is_signal_return(memory_, return_address).value_or(true)) return std::nullopt;
    return cpu_.read_signal_frame(memory_, sp + cpu_.signal_context_offset);
  }

  Registers caller_of_leaf() const { return cpu_.caller_of_leaf(memory_, at_.registers); }

  /// The caller, if `link` holds a saved frame pointer with a return address above it.
  std::optional<Registers> caller_by_link(Address link) const {
    const auto saved = memory_.try_read<std::array<Address, 2>>(link);
    if (!saved || link < sp()) return std::nullopt;
    const Address fp = saved->front();
    const Address return_address = cpu_.code_address(saved->back());
    const Address caller_sp = link + 2 * kWord;
    const bool returns_to_library = code_.image_at(return_address) != nullptr &&
                                    (signal_frame_at(return_address, caller_sp) ||
                                     (cpu_.follows_call(memory_, return_address) && fp > link &&
                                      memory_.segment_at(fp) == memory_.segment_at(link)));
    if (!returns_to_library) return std::nullopt;
    return cpu_.moved_to(at_.registers, return_address, caller_sp, fp);
  }

  /// For code without unwind rules, as in a library that is neither in the core nor here.
  Registers guess_caller(const CallFrames& table) const {
    if (!at_.is_return && cpu_.follows_call(memory_, caller_of_leaf().pc)) {
      return caller_of_leaf();
    }
    if (memory_.segment_at(at_.registers.fp) == memory_.segment_at(sp())) {
      if (const auto caller = caller_by_link(at_.registers.fp)) return *caller;
    }
    for (std::uint64_t i = 0; i < NativeLimits::kGuessWords; ++i) {
      if (const auto caller = caller_by_link(sp() + i * kWord)) return *caller;
    }
    throw CorruptData(
        pc(),
        fmt::format("there are no unwind rules for {}{}", pc(),
                    table.empty() ? "; if its library is not in the core, --sysroot can supply it"
                                  : " in its library"));
  }

  const NativeCode& code_;
  const Cpu& cpu_;
  const AddressSpace& memory_;
  UnwindStart at_;
  NativeStack stack_;
};

NativeCode::NativeCode(const Process& process) : process_(process) {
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

std::optional<Address> NativeCode::find_symbol(const Module& module, std::string_view name) const {
  const Image* image = image_at(module.range.begin);
  return image != nullptr ? image->symbols().address_of(name) : std::nullopt;
}

}  // namespace vmcore::elf
