#include "hotspot/frames/frame_scanner.hpp"

#include <algorithm>
#include <bit>

#include "hotspot/classes/loader_graph.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {
namespace {

/// No frame's locals, operands or constants come near this.
constexpr std::uint64_t kLargestFramePart = 1U << 20;

AddressRange checked_part(AddressRange part, const PhysicalFrame& frame) {
  if (part.size() <= kLargestFramePart) return part;
  throw CorruptData(frame.sp, fmt::format("the frame at {} has the impossible extent {} to {}",
                                          frame.sp, part.begin, part.end));
}

/// Local 0 is the last word.
AddressRange locals_of(const InterpretedFrame& slots, const PhysicalFrame& frame) {
  const Address end = slots.locals() + kWord;
  return {end - kWord * frame.method->max_locals, end};
}

}  // namespace

FrameScanner::Layout::Layout(const Vm& vm) {
  const Capability fields = vm.capability("frame_roots");
  pool_holder = fields.member("ConstantPool::_pool_holder");
  monitor_object = fields.member("BasicObjectLock::_obj");
  monitor_bytes = std::max(fields.size_of("BasicObjectLock"), kWord);
  holds_arguments = fields.optional_member("CodeBlob::_caller_must_gc_arguments");
}

const std::optional<OopMap>& FrameScanner::map_of(const PhysicalFrame& frame) {
  auto known = maps_.find(frame.pc);
  if (known == maps_.end()) known = maps_.emplace(frame.pc, read_oop_map(walker_, frame)).first;
  return known->second;
}

bool FrameScanner::is_resolving_a_call(const PhysicalFrame* frame) const {
  const std::optional<Member>& flag = layout().holds_arguments;
  return flag && frame != nullptr && frame->type == FrameType::stub && frame->blob != nullptr &&
         walker_.vm().at(frame->blob->address).integer(*flag) != 0;
}

void FrameScanner::scan(const WalkedStack& stack, std::size_t index, const FrameVisitor& visit) {
  const PhysicalFrame& frame = stack.frames[index];
  const PhysicalFrame* callee = index > 0 ? &stack.frames[index - 1] : nullptr;
  const StackReferences references = stack.references.of_frame(frame);
  if (frame.type == FrameType::interpreted) {
    scan_interpreted(references, frame, callee, visit);
    return;
  }
  if (frame.blob == nullptr || frame.type == FrameType::entry) return;

  const std::optional<OopMap>& map = map_of(frame);
  const bool is_running = frame.approximate && (stack.registers || callee == nullptr);
  const bool is_mapped = map && !is_running;
  if (is_mapped) scan_mapped(references, frame, callee, *map, visit);
  // The arguments of a call that is being resolved are in no map.
  if (is_mapped && !is_resolving_a_call(&frame) && !is_resolving_a_call(callee)) return;
  const AddressRange words =
      checked_part({frame.unextended_sp, frame.unextended_sp + frame.blob->frame_bytes}, frame);
  const AddressSpace& memory = walker_.vm().memory();
  for (Address slot = words.begin; slot < words.end; slot += kWord)
    guess_compiled(references, memory.read<std::uint64_t>(slot), slot, visit);
  guess_compiled(references, frame.fp.value(), frame.saved_fp, visit);
}

void FrameScanner::scan_interpreted(const StackReferences& references, const PhysicalFrame& frame,
                                    const PhysicalFrame* callee, const FrameVisitor& visit) const {
  const InterpretedFrame slots = walker_.interpreted(frame.fp);
  // The arguments of a call are the callee's locals.
  Address operands = slots.last_sp();
  if (!operands) {
    operands = frame.sp;
  } else if (callee != nullptr && callee->method != nullptr) {
    operands += kWord * callee->method->parameter_slots;
  }
  if (frame.method->is_native) operands = slots.monitors().begin;
  if (frame.chunk && frame.chunk->has_bitmap) {
    scan_bitmap(*frame.chunk, {operands, slots.fixed_end()}, visit);
    scan_bitmap(*frame.chunk, locals_of(slots, frame), visit);
    return;
  }
  const AddressRange monitors = checked_part(slots.monitors(), frame);
  guess_words(references, checked_part({operands, monitors.begin}, frame), visit);
  // The other word of a monitor may be left over from an operand.
  for (std::uint64_t at = layout().monitor_object.offset; at < monitors.size();
       at += layout().monitor_bytes)
    guess_words(references, {monitors.begin + at, monitors.begin + at + kWord}, visit);
  scan_locals(references, frame, visit);
}

void FrameScanner::scan_locals(const StackReferences& references, const PhysicalFrame& frame,
                               const FrameVisitor& visit) const {
  AddressRange locals = locals_of(walker_.interpreted(frame.fp), frame);
  std::optional<LocalSet> typed;
  if (!frame.approximate) typed = walker_.methods().reference_locals(*frame.method, frame.bci);
  for (std::size_t slot = 0; typed && slot < typed->size() && !locals.empty(); ++slot) {
    locals.end = locals.end - kWord;
    if (!typed->test(slot)) continue;
    const auto stored = walker_.vm().memory().read<std::uint64_t>(locals.end);
    if (const Address object = references.from_wide(stored))
      visit({object, locals.end, false, true});
  }
  guess_words(references, locals, visit);
}

void FrameScanner::scan_mapped(const StackReferences& references, const PhysicalFrame& frame,
                               const PhysicalFrame* callee, const OopMap& map,
                               const FrameVisitor& visit) {
  const Vm& vm = walker_.vm();
  const auto slot_of = [&](const OopMap::Reference& each) {
    if (!each.in_register) return frame.unextended_sp + each.place;
    if (each.place == walker_.layout().fp_vm_register) return frame.saved_fp;
    if (callee == nullptr || callee->type != FrameType::stub || callee->blob == nullptr)
      return Address();
    const std::optional<OopMap>& saver = map_of(*callee);
    return saver ? saver->slot_of_saved(*callee, each.place) : Address();
  };
  for (const OopMap::Reference& each : map.references) {
    const Address slot = slot_of(each);
    if (!slot) continue;
    Address object;
    if (each.narrow || frame.all_references_narrow) {
      object = references.from_narrow(vm.memory().read<std::uint32_t>(slot));
    } else if (const auto stored = vm.memory().read<std::uint64_t>(slot);
               stored != vm.references().base()) {
      object = references.from_wide(stored);
    }
    if (object) visit({object, slot, frame.approximate});
  }
}

void FrameScanner::scan_code(const WalkedStack& stack, const PhysicalFrame& frame,
                             const FrameVisitor& visit) {
  if (frame.method == nullptr) return;
  const Vm& vm = walker_.vm();
  const JavaClass* holder =
      vm.classes().at(vm.at(frame.method->pool).pointer(layout().pool_holder));
  if (holder != nullptr && holder->mirror && !vm.loaders().is_permanent(*holder))
    visit({holder->mirror});
  if (frame.type != FrameType::compiled || !stack.references.can_decode_constants()) return;
  const AddressRange constants = checked_part({frame.blob->oops, frame.blob->oops_end}, frame);
  for (Address slot = constants.begin; slot < constants.end; slot += kWord) {
    const auto stored = vm.memory().read<std::uint64_t>(slot);
    if (stack.references.may_refer(stored)) visit({stack.references.from_code(stored), slot});
  }
}

void FrameScanner::scan_chunk(const Object& chunk, const FrameVisitor& visit) {
  const ChunkStack inside = stack_of_chunk(chunk);
  if (inside.frames.empty()) return;
  if (inside.has_bitmap) {
    scan_bitmap(inside, {walker_.layout().link_below(inside.frames.begin), inside.whole.end},
                visit);
    return;
  }
  WalkedStack stack{walker_.references()};
  walker_.walk_chunk(inside, stack.frames);
  for (std::size_t index = 0; index < stack.frames.size(); ++index) scan(stack, index, visit);
}

/// The bitmap has a bit for each place in the stack where a reference could be.
void FrameScanner::scan_bitmap(const ChunkStack& chunk, AddressRange slots,
                               const FrameVisitor& visit) const {
  const Vm& vm = walker_.vm();
  for_each_marked_slot(vm, chunk, slots, [&](Address slot) {
    if (const Address object = vm.references().in_heap_slot(slot)) visit({object, slot});
  });
}

void FrameScanner::guess(const StackReferences& references, std::uint64_t word, Address slot,
                         const FrameVisitor& visit) const {
  if (!references.may_refer(word)) return;
  const Address object = references.from_wide(word);
  if (references.type_of(object).java_class != nullptr) visit({object, slot, true});
}

void FrameScanner::guess_words(const StackReferences& references, AddressRange words,
                               const FrameVisitor& visit) const {
  for (Address slot = words.begin; slot < words.end && slot >= words.begin; slot += kWord)
    guess(references, walker_.vm().memory().read<std::uint64_t>(slot), slot, visit);
}

void FrameScanner::guess_compiled(const StackReferences& references, std::uint64_t word,
                                  Address slot, const FrameVisitor& visit) const {
  guess(references, word, slot, visit);
  const References& format = walker_.vm().references();
  if (format.width() == kWord) return;
  for (const unsigned half : {0U, 4U}) {
    const std::uint64_t narrow = word >> (8 * half) & UINT32_MAX;
    const std::uint64_t wide = format.base() + (narrow << format.shift());
    if (narrow != 0 && wide != word) guess(references, wide, slot ? slot + half : slot, visit);
  }
}

}  // namespace vmcore::hotspot
