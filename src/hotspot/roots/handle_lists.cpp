#include "hotspot/roots/handle_lists.hpp"

#include <algorithm>

#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {
namespace {

ChainGuard guard_handle_blocks() {
  return {"a list of handle blocks", Limits::kHandleBlocks};
}

}  // namespace

void HandleLists::jni_globals(const SlotVisitor& visit) const {
  globals("JNIHandles::_global_handles", visit);
}

void HandleLists::jni_weak_globals(const SlotVisitor& visit) const {
  globals("JNIHandles::_weak_global_handles", visit);
}

void HandleLists::globals(std::string_view key, const SlotVisitor& visit) const {
  const StructPtr holder = fields_.static_pointer(key);
  if (!holder) return;
  if (!fields_.has("OopStorage")) {
    ChainGuard guard = guard_handle_blocks();
    blocks(holder, guard, visit);
    return;
  }
  // The name vouches for the supplied offsets.
  if (vm_.memory()
          .c_string(holder.pointer(fields_.member("OopStorage::_name")), Limits::kNameBytes)
          .find("JNI") == std::string::npos) {
    throw InputError(
        FindingKind::missing_field,
        "this VM's OopStorage has an unknown layout; give its offsets in a --structs file");
  }
  storage(holder.address(), visit);
}

void HandleLists::jni_locals(const StructPtr& thread, const SlotVisitor& visit) const {
  local_chains(thread.follow(fields_.member("JavaThread::_active_handles")), visit);
}

/// Each PushLocalFrame starts a chain, which links to the one before.
void HandleLists::local_chains(StructPtr newest, const SlotVisitor& visit) const {
  ChainGuard guard = guard_handle_blocks();
  for (; newest; newest = newest.follow(fields_.member("JNIHandleBlock::_pop_frame_link")))
    blocks(newest, guard, visit);
}

void HandleLists::blocks(StructPtr block, ChainGuard& guard, const SlotVisitor& visit) const {
  const auto capacity =
      static_cast<std::uint64_t>(fields_.constant("JNIHandleBlock::block_size_in_oops"));
  const Member top = fields_.member("JNIHandleBlock::_top");
  for (; guard.visit(block.address());
       block = block.follow(fields_.member("JNIHandleBlock::_next"))) {
    const std::uint64_t used =
        checked_count(block.integer(top), std::min(capacity, Limits::kStructBytes), block.address(),
                      "the number of handles");
    const Address slots = block.address_of(fields_.member("JNIHandleBlock::_handles"));
    for (Address slot = slots; slot < slots + used * kWord; slot += kWord) {
      // A free slot links to another slot, with a tag in later releases.
      const Address stored = vm_.memory().pointer(slot);
      if ((stored.value() & 1) == 0 &&
          (vm_.is_in_heap(stored) || vm_.references().is_colored_pointer(stored.value()) ||
           vm_.memory().segment_at(stored) == nullptr)) {
        visit(slot);
      }
    }
    if (used < capacity) break;
  }
}

std::string HandleLists::storage_name(Address storage) const {
  constexpr std::size_t kLongestName = 64;
  const auto follow = [&](Address owner, std::string_view key) {
    return vm_.memory().try_read<Address>(owner + fields_.member(key).offset).value_or(Address());
  };
  const Address active = follow(storage, "OopStorage::_active_array");
  const std::optional<std::uint64_t> capacity = vm_.memory().try_read<std::uint64_t>(active);
  if (!capacity || *capacity == 0 || *capacity > Limits::kHandleBlocks) return "";
  const std::string_view text =
      as_text(vm_.memory().view(follow(storage, "OopStorage::_name"))).substr(0, kLongestName);
  const std::string_view name = text.substr(0, text.find('\0'));
  const bool is_name =
      std::ranges::all_of(name, [](char each) { return each >= ' ' && each <= '~'; });
  return is_name ? std::string(name) : "";
}

void HandleLists::storage(Address address, const SlotVisitor& visit) const {
  constexpr unsigned kSlotsInBlock = 64;
  const StructPtr active = vm_.at(address).follow(fields_.member("OopStorage::_active_array"));
  const std::uint64_t count =
      checked_count(active.integer(fields_.member("OopStorage::ActiveArray::_block_count")),
                    Limits::kHandleBlocks, active.address(), "the number of handle blocks");
  const StructPtr list = active.embedded(fields_.member("OopStorage::ActiveArray::_blocks"));
  const Member bitmask = fields_.member("OopStorage::Block::_allocated_bitmask");
  ChainGuard guard = guard_handle_blocks();
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr block = list.follow_element(i);
    guard.visit(block.address());
    const auto allocated = static_cast<std::uint64_t>(block.integer(bitmask));
    for (unsigned slot = 0; slot < kSlotsInBlock; ++slot) {
      if ((allocated >> slot & 1) != 0) visit(block.address() + slot * kWord);
    }
  }
}

}  // namespace vmcore::hotspot
