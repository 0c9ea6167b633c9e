#include "openj9/heap/block_reader.hpp"

#include "openj9/classes/class_reader.hpp"

namespace vmcore::openj9 {

BlockReader::BlockReader(const Vm& vm)
    : vm_(vm),
      objects_(vm.objects()),
      fields_(vm.capability("blocks")),
      hole_bytes_(fields_.member("MM_HeapLinkedFreeHeader::_size")),
      may_have_copies_(vm.reference_format().needs_resolving) {}

Block BlockReader::original_of(Address copy) const {
  const HeaderBits& bits = objects_.bits();
  std::optional<ObjectHeader> header = objects_.try_header_of(copy);
  // A copy that has its hash but is not flagged as hashed has only just grown by it.
  if (header && (objects_.first_word(copy).value_or(0) & (bits.moved | bits.hashed)) == bits.moved)
    header = objects_.header_as(*header->java_class, copy, false);
  return {header ? header->bytes - header->outside_bytes : 0};
}

/// The VM keeps an unloaded J9Class for as long as dead objects point to it, though in no list.
Block BlockReader::of_unloaded_class(Address address, std::uint64_t word) const {
  const HeaderBits& bits = objects_.bits();
  const StructPtr ram = vm_.at(Address(word & ~bits.flags));
  if (vm_.memory().try_read<std::uint64_t>(ram.address()) != kClassEyecatcher) return {};
  std::optional<ObjectHeader> header;
  Findings().attempt("a class", [&] {
    const std::int64_t flags = ram.integer(fields_.member("J9Class::classDepthAndFlags"));
    if ((flags & fields_.constant("J9JavaAccessFlags::J9AccClassDying")) == 0) return;
    JavaClass type{.address = ram.address()};
    // Primitive arrays are never unloaded.
    type.is_array = (flags & fields_.constant("J9JavaAccessFlags::J9AccClassRAMArray")) != 0;
    type.element_bytes = objects_.format().bytes;
    type.fixed_bytes =
        objects_.header_bytes() + ram.integer(fields_.member("J9Class::totalInstanceSize"));
    header = objects_.header_as(type, address, (word & bits.moved) != 0);
  });
  return {header ? header->bytes - header->outside_bytes : 0};
}

Block BlockReader::read(Address address) const {
  const HeaderBits& bits = objects_.bits();
  const std::uint64_t word = objects_.first_word(address).value_or(0);
  if ((word & bits.hole) != 0 && (word & bits.forwarded) == 0) {
    if (word == bits.one_word_hole) return {kWord};
    const std::uint64_t bytes =
        vm_.memory().try_read<std::uint64_t>(address + hole_bytes_.offset).value_or(0);
    return {(word & bits.one_word_hole) == bits.hole && bytes % kWord == 0 ? bytes : 0};
  }
  if ((word & bits.forwarded) != 0) {
    if (!may_have_copies_) return {};
    if (const Address copy = objects_.current(address); copy != address) return original_of(copy);
  }
  const std::optional<ObjectHeader> header = objects_.try_header_of(address);
  if (header && (header->java_class->loaded || header->java_class->mirror))
    return {header->bytes - header->outside_bytes, header};
  return word != 0 ? of_unloaded_class(address, word) : Block();
}

Block BlockReader::at(Address address, Address bound) const {
  const Block block = read(address);
  return address < bound && block.room <= bound - address ? block : Block();
}

BlockReader::Chain BlockReader::follow(Address start, Address bound, std::uint64_t most) const {
  Chain chain{start};
  for (std::uint64_t holes = 0; chain.objects < most && holes / 2 < most;) {
    const Block block = at(chain.end, bound);
    if (block.room == 0) break;
    chain.end += block.room;
    ++(block.object || objects_.current(chain.end - block.room) != chain.end - block.room
           ? chain.objects
           : holes);
  }
  return chain;
}

Address BlockReader::next_present(AddressRange search) const {
  if (search.empty() || !vm_.memory().view(search.begin).empty()) return search.begin;
  const std::vector<Segment>& segments = vm_.memory().segments();
  const auto next =
      std::find_if(std::ranges::upper_bound(segments, search.begin, {},
                                            [](const Segment& each) { return each.range.begin; }),
                   segments.end(), [](const Segment& each) { return each.data != nullptr; });
  return next != segments.end() ? Address(align_up(next->range.begin.value(), kWord)) : search.end;
}

Address BlockReader::find_chain(AddressRange search, Address bound, unsigned length) const {
  for (Address start = next_present(search); start < search.end;
       start = next_present({start + kWord, search.end})) {
    // A small number passes for a hole of one word.
    const Block first = at(start, bound);
    if (first.room <= kWord) continue;
    const Chain chain = follow(start, bound, length);
    if (chain.objects == length || chain.end == bound) return start;
  }
  return search.end;
}

Address BlockReader::find_leading_to(AddressRange search, Address goal) const {
  constexpr std::uint64_t kShortChain = 8;
  for (Address start = next_present(search); start < search.end;) {
    const Chain chain = at(start, goal).object ? follow(start, goal, UINT64_MAX) : Chain{start};
    if (chain.end == goal) return start;
    // Starting again inside a long chain would only follow it to the same dead end.
    start = next_present({chain.objects > kShortChain ? chain.end : start + kWord, search.end});
  }
  return {};
}

Finding BlockReader::explain(Address address) const {
  const std::optional<std::uint64_t> word = objects_.first_word(address);
  if (!word) {
    return {FindingKind::missing_memory, Severity::inconclusive, address,
            fmt::format("the heap at {} is {}", address, describe(vm_.memory().presence(address)))};
  }
  const HeaderBits& bits = objects_.bits();
  const JavaClass* type = vm_.classes().at(Address(*word & ~bits.flags));
  if (type == nullptr || (*word & (bits.hole | bits.forwarded)) != 0) {
    return {FindingKind::bad_class_pointer, Severity::corrupt, address,
            fmt::format("the header at {} is {:#x}, which is neither a class nor a free block",
                        address, *word)};
  }
  return {type->is_array ? FindingKind::bad_array_length : FindingKind::bad_size, Severity::corrupt,
          address,
          fmt::format("the {} at {} has a {} that does not fit the objects around it", type->name,
                      address, type->is_array ? "length" : "size")};
}

}  // namespace vmcore::openj9
