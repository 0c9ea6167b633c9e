#include <algorithm>
#include <csignal>

#include "analysis/crash/native_calls.hpp"
#include "analysis/native/block_holders.hpp"
#include "analysis/verify/evidence.hpp"
#include "base/only_match.hpp"
#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

bool complains_of_free(std::string_view message) {
  return message.find("double free") != std::string_view::npos ||
         message.find("invalid pointer") != std::string_view::npos;
}

/// What the program gave to free(), from its call or else from what the C library's frames hold.
Address find_freed_pointer(const Process& process, const Registers& top, const MallocHeap& blocks) {
  const elf::NativeCode code(process);
  const elf::NativeStack stack = code.unwind({.registers = top, .keeps_registers = true});
  const Module* libc = process.module_at(top.pc);
  const auto caller = std::ranges::find_if(
      stack.registers, [&](const Registers& each) { return process.module_at(each.pc) != libc; });
  if (caller != stack.registers.end()) {
    const auto argument = NativeFunction(process, code, caller->pc - 1).argument(*caller, 0);
    if (argument && blocks.find(Address(*argument))) return Address(*argument);
  }
  OnlyMatch<Address> found;
  for (auto frame = stack.registers.begin(); frame != caller; ++frame) {
    for (const std::uint64_t word : frame->general) {
      for (const Address pointer : {Address(word), Address(word) + kChunkHeaderBytes}) {
        const std::optional<BlockId> id = blocks.find(pointer);
        if (id && blocks[*id].address == pointer && blocks[*id].state != BlockState::used)
          found.offer(pointer);
      }
    }
  }
  return found.get().value_or(Address());
}

/// glibc aborts before a second free() does any harm, so only the thread shows which block it was.
std::optional<MallocDamage> find_bad_free(const Process& process, const Crash& crash,
                                          const MallocHeap& blocks) {
  const Address pointer = find_freed_pointer(process, *crash.registers, blocks);
  const std::optional<BlockId> id = blocks.find(pointer);
  if (!id) return std::nullopt;
  const Block block = blocks[*id];
  if (block.state == BlockState::used && block.address == pointer) return std::nullopt;
  const std::optional<BlockId> before = blocks.find(block.address - kChunkHeaderBytes - 1);
  const bool is_used = block.state == BlockState::used;
  return MallocDamage{
      pointer, is_used ? block.address : pointer, before ? blocks[*before].address : Address(),
      is_used
          ? fmt::format("was given to free() with {} added to its address", pointer - block.address)
          : "was freed twice"};
}

class MallocExplainer {
 public:
  MallocExplainer(const Evidence& evidence, const MemoryLayout& layout)
      : runtime_(evidence.runtime), layout_(layout) {
    Findings().attempt("the owners", [&] {
      Findings of_other_checks;
      claims_ =
          find_block_claims(runtime_, layout.blocks(), nullptr, evidence.jobs, of_other_checks);
      holders_ = find_block_holders(layout, claims_);
    });
  }

  Defect explain(const MallocDamage& damage, FindingKind kind) const {
    Defect defect{{kind, Severity::corrupt, damage.address,
                   fmt::format("the malloc block at {} {}", damage.block, damage.what)},
                  "malloc"};
    DamagedBlock& block = defect.block.emplace(DamagedBlock{damage.block, damage.block_before});
    const std::optional<BlockId> id = layout_.blocks().find(damage.block_before);
    if (!id) return defect;
    const Block before = layout_.blocks()[*id];
    block.before_bytes = before.content.size();
    const std::string group = describe(look_at_block(runtime_.process(), before));
    defect.message += fmt::format(
        "; before it, at {}, is {}", before.address,
        before.state == BlockState::used ? "a" + group.substr(group.find(' ')) : "a free block");
    if (before.state != BlockState::used || holders_.empty() || holders_[*id] >= claims_.size())
      return defect;
    const BlockClaim& claim = claims_[holders_[*id]];
    block.owner = claim.object;
    block.owner_class = &runtime_.classes()[claim.class_id];
    defect.message +=
        fmt::format(", which the {} at {} owns", block.owner_class->name, block.owner);
    return defect;
  }

 private:
  const Runtime& runtime_;
  const MemoryLayout& layout_;
  std::vector<BlockClaim> claims_;
  std::vector<std::uint32_t> holders_;
};

}  // namespace

std::uint64_t check_malloc(Evidence& evidence) {
  const Runtime& runtime = evidence.runtime;
  const Process& process = runtime.process();
  if (name_allocator(process) != "glibc") return 0;
  Findings findings;
  std::vector<Arena> arenas = find_arenas(process.memory, variables_of_glibc(process), findings);
  const bool is_any_locked = std::ranges::any_of(arenas, &Arena::is_locked);
  const MallocHeap in_arenas(process.memory, std::move(arenas), {}, evidence.jobs, findings);

  Findings reported_by_summary;
  std::optional<Crash> crash;
  reported_by_summary.attempt("the crash", [&] { crash = runtime.crash(reported_by_summary); });
  const bool ended_in_malloc = crash && is_in_c_library(process, *crash);
  constexpr BenignCause kInsideMalloc{FindingKind::inside_malloc,
                                      "while a thread is inside malloc"};
  Findings judged;
  for (Finding finding : findings.list()) {
    if (finding.severity == Severity::corrupt && is_any_locked && !ended_in_malloc)
      kInsideMalloc.apply(finding);
    judged.add(std::move(finding));
  }
  evidence.add("malloc", judged);

  std::vector<MallocDamage> damage = in_arenas.damage();
  const bool may_be_bad_free =
      damage.empty() && ended_in_malloc && complains_of_free(crash->message);
  if (damage.empty() && !may_be_bad_free) return in_arenas.size();
  const MemoryLayout layout(process, &runtime, evidence.jobs, reported_by_summary);
  const FindingKind kind = may_be_bad_free ? FindingKind::bad_free : FindingKind::bad_malloc_block;
  if (const auto bad =
          may_be_bad_free ? find_bad_free(process, *crash, layout.blocks()) : std::nullopt)
    damage.push_back(*bad);
  const MallocExplainer explainer(evidence, layout);
  evidence.overflowed |= damage.size() > Limits::kFindings;
  for (const MallocDamage& each :
       std::span(damage).first(std::min<std::size_t>(damage.size(), Limits::kFindings))) {
    Defect& defect = evidence.defects.emplace_back(explainer.explain(each, kind));
    if (each.is_arena_locked && !ended_in_malloc) kInsideMalloc.apply(defect);
    defect.ended_process = ended_in_malloc && &each == damage.data();
  }
  return in_arenas.size();
}

std::optional<Defect> find_fatal_malloc_damage(const Runtime& runtime, unsigned jobs) {
  Evidence evidence(runtime, jobs);
  check_malloc(evidence);
  const auto fatal = std::ranges::find_if(evidence.defects, &Defect::ended_process);
  return fatal != evidence.defects.end() ? std::optional(*fatal) : std::nullopt;
}

}  // namespace vmcore
