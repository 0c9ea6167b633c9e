#include "analysis/crash/native_calls.hpp"

#include <sys/prctl.h>

#include <algorithm>

#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/base/native_limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

NativeFunction::NativeFunction(const Process& process, const elf::NativeCode& code, Address pc)
    : process_(process) {
  const AddressRange range = code.function_at(pc);
  if (!range.empty() && range.size() <= NativeLimits::kFunctionBytes)
    instructions_ = elf::Disassembler(process).in(range);
}

std::optional<std::uint64_t> NativeFunction::argument(const Registers& caller,
                                                      unsigned index) const {
  const auto call = std::ranges::find(instructions_, caller.pc,
                                      [](const Instruction& each) { return each.range.end; });
  if (call == instructions_.end() || call->flow != ControlFlow::call) return std::nullopt;
  // Which way led to the target of a jump is not known.
  Address joined = instructions_.front().range.begin;
  for (const Instruction& each : instructions_) {
    if (each.target <= call->range.begin) joined = std::max(joined, each.target);
  }
  auto first = call;
  while (first->range.begin > joined && first[-1].flow != ControlFlow::jump) --first;
  return process_.cpu->argument_of_call(process_.memory, {first, call}, caller, index);
}

std::optional<ThreadNamer::NamingCall> ThreadNamer::find_naming_call(Address pc) const {
  const Frame frame = native_frame_at(code_.locate({pc}), {pc});
  if (!plumbing_of(frame).empty() || is_vm_library(module_name(frame))) return std::nullopt;
  NativeFunction function(process_, code_, pc);
  std::string previous;
  std::optional<NamingCall> found;
  for (const Instruction& each : function.instructions()) {
    if (each.flow != ControlFlow::call || each.range.begin > pc) continue;
    std::string called = code_.import_called_by(each);
    // Without pthread_self, it may be naming a thread that it has started.
    const bool names_itself =
        called == "prctl" || (called == "pthread_setname_np" && previous == "pthread_self");
    if (names_itself && !found) found.emplace(function, each.range.end, called == "prctl");
    previous = std::move(called);
  }
  return found;
}

std::string ThreadNamer::name_of(const OsThread& thread) {
  constexpr std::size_t kLongestName = 15;
  constexpr std::size_t kOutermostFrames = 16;
  const elf::NativeStack stack =
      code_.unwind({.registers = thread.registers, .keeps_registers = true});
  const Cpu& cpu = *process_.cpu;
  for (std::size_t i = stack.frames.size() - std::min(stack.frames.size(), kOutermostFrames);
       i < stack.frames.size(); ++i) {
    const Address pc = stack.frames[i].pc - (stack.frames[i].is_return ? 1 : 0);
    if (!calls_.contains(pc)) calls_.emplace(pc, find_naming_call(pc));
    const std::optional<NamingCall>& call = calls_.at(pc);
    if (!call) continue;
    // Since that call, any register may have changed but those that hold the frame.
    const Registers& now = stack.registers[i];
    const Registers then = cpu.moved_to({}, call->return_address, now.sp, now.fp);
    if (call->is_prctl && call->function.argument(then, 0) != PR_SET_NAME) continue;
    const Address text(call->function.argument(then, 1).value_or(0));
    if (auto name = readable_text_at(process_.memory, text, kLongestName)) return *name;
  }
  return {};
}

std::string name_native_thread(const Process& process, const OsThread& thread,
                               const std::string& own_name) {
  if (!own_name.empty()) return own_name;
  return thread.tid == process.pid && !process.name.empty()
             ? process.name
             : fmt::format("native thread {}", thread.tid);
}

Frame native_frame_at(const elf::CodeLocation& location, const elf::NativeFrame& native,
                      const elf::SourceFrame& source) {
  const bool is_inlined = !source.inlined_function.empty();
  return {.kind = FrameKind::native,
          .approximate = native.approximate,
          .inlined = is_inlined,
          .pc = native.pc,
          .sp = native.sp,
          .line = source.line > 0 ? std::optional(source.line) : std::nullopt,
          .native_location = std::make_shared<const NativeLocation>(NativeLocation{
              is_inlined ? source.inlined_function : location.symbol, location.symbol_offset,
              location.module, location.module_offset, source.file})};
}

std::optional<std::string> readable_text_at(const AddressSpace& memory, Address address,
                                            std::size_t most_bytes) {
  const std::string_view bytes = as_text(memory.view(address)).substr(0, most_bytes + 1);
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  const auto is_control = [](unsigned char each) { return each < ' ' && std::isspace(each) == 0; };
  if (text.empty() || text.size() == bytes.size() || std::ranges::any_of(text, is_control) ||
      from_utf8(text) != text)
    return std::nullopt;
  return std::string(text);
}

}  // namespace vmcore
