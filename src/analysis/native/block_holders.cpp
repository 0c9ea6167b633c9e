#include "analysis/native/block_holders.hpp"

#include <algorithm>
#include <unordered_map>

#include "vmcore/base/text.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore {
namespace {

class BlockMarker {
 public:
  explicit BlockMarker(const MemoryLayout& layout)
      : layout_(layout), blocks_(layout.blocks()), holders(blocks_.size(), kUnreferenced) {}

  void mark(BlockId id, std::uint32_t holder) {
    if (holders[id] != kUnreferenced) return;
    holders[id] = holder;
    pending_.push_back(id);
  }

  void scan(Bytes bytes, std::uint32_t holder) {
    const AddressRange bounds = blocks_.bounds();
    for (std::size_t at = 0; at + kWord <= bytes.size(); at += kWord) {
      const auto word = load<Address>(&bytes[at]);
      if (word - bounds.begin >= bounds.end - bounds.begin) [[likely]]
        continue;
      if (const std::optional<BlockId> id = blocks_.find(word)) mark(*id, holder);
    }
  }

  /// Reading what was never touched would fill the page cache with zeros.
  void scan_touched(Address start, Bytes bytes, std::uint32_t holder) {
    constexpr std::size_t kSmallBytes = 64U << 10;
    if (bytes.size() <= kSmallBytes) return scan(bytes, holder);
    for (const AddressRange part : layout_.touched().parts_of({start, start + bytes.size()}))
      scan(bytes.subspan(part.begin - start, part.size()), holder);
  }

  /// Gives the holder of `id` the blocks whose starts it leads to, without following those.
  void take_what_starts_at_pointers(BlockId id, unsigned steps) {
    const Bytes content = blocks_[id].content;
    constexpr std::size_t kLargestState = 8U << 10;
    for (std::size_t at = 0; steps != 0 && at + kWord <= std::min(content.size(), kLargestState);
         at += kWord) {
      const auto word = load<Address>(&content[at]);
      const std::optional<BlockId> next = blocks_.find(word);
      // Its parts are all large.
      if (!next || holders[*next] != kUnreferenced || blocks_[*next].address != word ||
          blocks_[*next].chunk_bytes < kSmallestPageBytes)
        continue;
      holders[*next] = holders[id];
      taken_.push_back(*next);
      take_what_starts_at_pointers(*next, steps - 1);
    }
  }

  void follow_taken() {
    pending_ = std::move(taken_);
    finish();
  }

  void follow(BlockId id) {
    pending_.push_back(id);
    finish();
  }

  void finish() {
    while (!pending_.empty()) {
      const BlockId id = pending_.back();
      pending_.pop_back();
      const Block block = blocks_[id];
      if (block.state == BlockState::used || block.state == BlockState::unparsed)
        scan_touched(block.address, block.content, holders[id]);
    }
  }

 private:
  const MemoryLayout& layout_;
  const MallocHeap& blocks_;
  std::vector<BlockId> pending_;
  std::vector<BlockId> taken_;

 public:
  std::vector<std::uint32_t> holders;
};

void mark_from_native_roots(const MemoryLayout& layout, BlockMarker& marker) {
  std::vector<Address> stack_pointers;
  for (const OsThread& thread : layout.process().threads) {
    const auto& general = thread.registers.general;
    marker.scan({reinterpret_cast<const std::uint8_t*>(general.data()), sizeof general},
                kHeldNatively);
    marker.scan(thread.float_registers, kHeldNatively);
    stack_pointers.push_back(thread.registers.sp - thread.registers.cpu->red_zone_bytes);
  }
  std::ranges::sort(stack_pointers);
  for (const Mapping& mapping : layout.mappings()) {
    const Segment& segment = mapping.segment;
    const bool is_constant =
        mapping.file != nullptr && !segment.writable && mapping.area != Area::libraries;
    if (segment.presence != Presence::in_core || is_constant ||
        (mapping.file != nullptr && segment.executable) || mapping.area == Area::java_heap ||
        mapping.area == Area::malloc_arenas || mapping.area == Area::malloc_large_blocks)
      continue;
    // What lies below a stack pointer is left over from calls that have returned.
    const auto sp = std::ranges::lower_bound(stack_pointers, segment.range.begin);
    const bool is_stack = mapping.area == Area::thread_stacks && sp != stack_pointers.end() &&
                          segment.range.contains(*sp);
    const Address start(align_up((is_stack ? *sp : segment.range.begin).value(), kWord));
    if (start < segment.range.end)
      marker.scan_touched(start,
                          {segment.data + (start - segment.range.begin), segment.range.end - start},
                          kHeldNatively);
    marker.finish();
  }
  // What damage has made unreadable may be in use.
  layout.blocks().for_each([&](BlockId id, const Block& block) {
    if (block.state == BlockState::unparsed) marker.mark(id, kHeldNatively);
  });
  marker.finish();
}

/// Tells what blocks look like by their first word.
class BlockLooks {
 public:
  explicit BlockLooks(const Process& process) : process_(process), code_(process) {}

  /// The number of its look, which equal ones share.
  std::size_t of(const Block& block) {
    constexpr std::size_t kShortestText = 6;
    const Bytes start = block.content.first(std::min(block.content.size(), 4 * kWord));
    if (start.size() < kWord) return static_cast<std::size_t>(BlockLook::data);
    const auto is_printable = [](std::uint8_t each) { return each >= ' ' && each <= '~'; };
    const auto word = load<Address>(start.data());
    if (const Module* library = process_.module_at(word); library != nullptr && library->is_elf)
      return of_pointer(word, *library);
    if (std::ranges::all_of(start.first(kShortestText), is_printable) &&
        process_.memory.segment_at(word) == nullptr)
      return static_cast<std::size_t>(BlockLook::text);
    return static_cast<std::size_t>(
        std::ranges::all_of(start, std::logical_not()) ? BlockLook::zeros : BlockLook::data);
  }

  UnreferencedBlocks group_of(const Block& first, std::size_t look) const {
    constexpr std::size_t kShownCharacters = 40;
    UnreferencedBlocks group{0,  first.content.size(), looks_[look].first, looks_[look].second,
                             "", first.address};
    if (group.look != BlockLook::text) return group;
    const std::string_view start = as_text(first.content).substr(0, kShownCharacters);
    group.text = from_utf8(start.substr(0, start.find('\0')));
    return group;
  }

 private:
  std::size_t of_pointer(Address word, const Module& library) {
    const auto [known, is_new] = by_word_.try_emplace(word);
    if (!is_new) return known->second;
    std::pair look(BlockLook::library_pointer, std::string(library.name()));
    if (std::string type = class_with_vtable(word); !type.empty())
      look = {BlockLook::cxx_object, std::move(type)};
    const auto [place, is_new_look] = by_look_.try_emplace(look, looks_.size());
    if (is_new_look) looks_.push_back(std::move(look));
    return known->second = place->second;
  }

  /// By the vtable's symbol, or else by the type_info that precedes its functions.
  std::string class_with_vtable(Address vtable) const {
    constexpr std::string_view kLead = "vtable for ";
    const std::string symbol = code_.locate({vtable}).symbol;
    if (symbol.starts_with(kLead)) return symbol.substr(kLead.size());
    const auto word = [&](Address at) {
      return process_.memory.try_read<Address>(at).value_or(Address());
    };
    const Address name = word(word(vtable - kWord) + kWord);
    std::string mangled;
    if (process_.module_at(word(vtable)) != nullptr && process_.module_at(name) != nullptr &&
        !word(vtable - 2 * kWord))
      Findings().attempt("a type's name",
                         [&] { mangled = process_.memory.c_string(name, Limits::kNameBytes); });
    if (mangled.starts_with('*')) mangled.erase(0, 1);
    const std::string type = elf::demangle_type(mangled);
    return type != mangled ? type : "";
  }

  const Process& process_;
  elf::NativeCode code_;
  std::vector<std::pair<BlockLook, std::string>> looks_{
      {BlockLook::data, ""}, {BlockLook::zeros, ""}, {BlockLook::text, ""}};
  std::map<std::pair<BlockLook, std::string>, std::size_t> by_look_;
  std::unordered_map<Address, std::size_t> by_word_;
};

}  // namespace

std::vector<std::uint32_t> find_block_holders(const MemoryLayout& layout,
                                              std::span<const BlockClaim> claims) {
  BlockMarker marker(layout);
  for (std::uint32_t i = 0; i < claims.size(); ++i) {
    if (claims[i].owns()) marker.holders[claims[i].block] = i;
  }
  // A stale pointer elsewhere must not take a part of zlib's state from its stream.
  for (const BlockClaim& claim : claims) {
    if (claim.is_zlib_stream()) marker.take_what_starts_at_pointers(claim.block, 2);
  }
  // What native code holds too is no part of what an owner's block leads to.
  mark_from_native_roots(layout, marker);
  for (const BlockClaim& claim : claims) {
    if (claim.owns()) marker.follow(claim.block);
  }
  marker.follow_taken();
  for (const BlockClaim& claim : claims) marker.mark(claim.block, kHeldNatively);
  marker.finish();
  return std::move(marker.holders);
}

std::vector<UnreferencedBlocks> group_unreferenced(const MemoryLayout& layout,
                                                   std::span<const std::uint32_t> holders) {
  BlockLooks looks(layout.process());
  std::vector<UnreferencedBlocks> groups;
  std::unordered_map<std::uint64_t, std::size_t> by_key;
  layout.blocks().for_each([&](BlockId id, const Block& block) {
    if (block.state != BlockState::used || holders[id] != kUnreferenced) return;
    const std::size_t look = looks.of(block);
    const auto [known, is_new] =
        by_key.try_emplace(std::uint64_t{look} << 36 | block.content.size(), groups.size());
    if (is_new) groups.push_back(looks.group_of(block, look));
    ++groups[known->second].count;
  });
  std::ranges::stable_sort(groups, std::greater(), &UnreferencedBlocks::bytes);
  return groups;
}

UnreferencedBlocks look_at_block(const Process& process, const Block& block) {
  BlockLooks looks(process);
  UnreferencedBlocks group = looks.group_of(block, looks.of(block));
  group.count = 1;
  return group;
}

}  // namespace vmcore
