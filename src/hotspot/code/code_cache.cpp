#include "hotspot/code/code_cache.hpp"

#include <algorithm>
#include <utility>

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {

CodeCache::CodeCache(const Vm& vm)
    : vm_(vm),
      fields_(vm.capability("code_blobs")),
      pc_desc_bytes_(fields_.size_of("PcDesc")),
      pc_offset_(fields_.member("PcDesc::_pc_offset")),
      scope_offset_(fields_.member("PcDesc::_scope_decode_offset")),
      objects_offset_(fields_.member("PcDesc::_obj_decode_offset")) {
  const Member low = fields_.member("VirtualSpace::_low");
  // Interpreted frames can be read without the code cache.
  vm.findings().attempt("the code cache", [&] {
    for (const StructPtr& heap : code_heaps(vm)) {
      const StructPtr space = heap.embedded(fields_.member("CodeHeap::_memory"));
      heaps_.push_back({{space.pointer(low), space.pointer(fields_.member("VirtualSpace::_high"))},
                        heap.embedded(fields_.member("CodeHeap::_segmap")).pointer(low),
                        static_cast<unsigned>(
                            heap.integer(fields_.member("CodeHeap::_log2_segment_size")) & 63)});
    }
  });
}

const CodeCache::CodeHeap* CodeCache::heap_of(Address pc) const {
  const auto found =
      std::ranges::find_if(heaps_, [&](const CodeHeap& each) { return each.range.contains(pc); });
  return found != heaps_.end() ? &*found : nullptr;
}

Address CodeCache::blob_start(const CodeHeap& heap, Address pc) const {
  constexpr unsigned kFreeSegment = 0xff;
  // Each segment's byte says how far back to look for the first segment of its block.
  std::uint64_t segment = (pc - heap.range.begin) >> heap.segment_shift;
  while (const unsigned back = vm_.memory().read<std::uint8_t>(heap.segment_map + segment)) {
    if (back == kFreeSegment || back > segment) return {};
    segment -= back;
  }
  const StructPtr block = vm_.at(heap.range.begin + (segment << heap.segment_shift));
  if (block.integer(fields_.member("HeapBlock::Header::_used")) == 0) return {};
  return block.address() + fields_.size_of("HeapBlock");
}

const CodeBlob* CodeCache::find(Address pc) {
  if (const auto known = by_pc_.find(pc); known != by_pc_.end()) return known->second;
  const CodeBlob* blob = blob_holding(pc);
  if (blob == nullptr) return nullptr;
  return by_pc_[pc] = blob->code.contains(pc) ? blob : nullptr;
}

const CodeBlob* CodeCache::blob_holding(Address address) {
  const CodeHeap* heap = heap_of(address);
  const Address start = heap != nullptr ? blob_start(*heap, address) : Address();
  if (!start) return nullptr;
  auto found = blobs_.find(start);
  if (found == blobs_.end()) found = blobs_.emplace(start, read_blob(start)).first;
  return &found->second;
}

Address CodeCache::part(const CodeBlob& blob, std::string_view key) const {
  const Member member = fields_.member(key);
  const std::int64_t stored = vm_.at(blob.address).integer(member);
  return member.width == kWord ? Address(stored) : blob.address + stored;
}

CodeBlob CodeCache::read_blob(Address address) const {
  const StructPtr header = vm_.at(address);
  CodeBlob blob{.address = address};
  blob.name =
      vm_.memory().c_string(header.pointer(fields_.member("CodeBlob::_name")), Limits::kNameBytes);
  blob.code = {part(blob, "CodeBlob::_code_offset"), part(blob, "CodeBlob::_size")};
  blob.frame_bytes =
      kWord * std::max<std::int64_t>(header.integer(fields_.member("CodeBlob::_frame_size")), 0);

  // Were a damaged method taken for a stub, its frames would vanish without a word.
  const bool is_method = blob.name.ends_with("nmethod");
  if (is_method != std::cmp_equal(header.integer(fields_.member("CodeBlob::_header_size")),
                                  fields_.size_of("nmethod"))) {
    throw CorruptData(
        address, fmt::format("the name of the code blob at {} does not match its kind", address));
  }
  if (is_method) {
    blob.kind = BlobKind::compiled_method;
    read_compiled_method(blob);
  } else if (blob.name.starts_with("upcall_stub")) {
    blob.kind = BlobKind::upcall_stub;
  } else if (blob.name.starts_with("StubRoutines (continuation")) {
    blob.kind = BlobKind::continuation_stubs;
  }
  return blob;
}

void CodeCache::read_compiled_method(CodeBlob& blob) const {
  const StructPtr header = vm_.at(blob.address);
  const auto number = [&](std::string_view key) { return header.integer(fields_.member(key)); };
  blob.method = header.pointer(fields_.member("nmethod::_method"));
  blob.original_pc_offset = number("nmethod::_orig_pc_offset");
  blob.deopt_handlers[0] = part(blob, "nmethod::_deopt_handler_offset");
  if (fields_.has("nmethod::_deopt_mh_handler_offset")) {
    blob.deopt_handlers[1] = part(blob, "nmethod::_deopt_mh_handler_offset");
  }

  if (fields_.has("nmethod::_immutable_data")) {
    const Address data(number("nmethod::_immutable_data"));
    blob.scopes = {data + number("nmethod::_scopes_data_offset"),
                   data + number("nmethod::_immutable_data_size")};
    blob.pc_descs = {data + number("nmethod::_scopes_pcs_offset"), blob.scopes.begin};
  } else {
    blob.pc_descs = {part(blob, "nmethod::_scopes_pcs_offset"),
                     part(blob, "nmethod::_dependencies_offset")};
    blob.scopes = {part(blob, "nmethod::_scopes_data_offset"), blob.pc_descs.begin};
  }
  if (std::max(blob.scopes.size(), blob.pc_descs.size()) > StackLimits::kDebugInfoBytes) {
    throw CorruptData(blob.address,
                      fmt::format("the code at {} has too much debug information", blob.address));
  }

  blob.oops = part(blob, fields_.has("nmethod::_oops_offset") ? "nmethod::_oops_offset"
                                                              : "CodeBlob::_data_offset");
  if (fields_.has("CodeBlob::_mutable_data")) {
    blob.metadata =
        Address(number("CodeBlob::_mutable_data")) + number("CodeBlob::_relocation_size");
  } else if (fields_.has("nmethod::_oops_offset")) {
    blob.metadata = part(blob, "nmethod::_metadata_offset");
  } else {
    blob.metadata = blob.oops + number("nmethod::_metadata_offset");
  }
  blob.oops_end = fields_.has("CodeBlob::_mutable_data") ? blob.code.end : blob.metadata;
}

std::optional<PcDesc> CodeCache::describe(const CodeBlob& blob, Address pc) {
  const std::pair key(blob.address, pc);
  auto known = pc_descs_.find(key);
  if (known == pc_descs_.end()) known = pc_descs_.emplace(key, search_pc_descs(blob, pc)).first;
  return known->second;
}

std::optional<PcDesc> CodeCache::search_pc_descs(const CodeBlob& blob, Address pc) const {
  const auto wanted = static_cast<std::int64_t>(pc - blob.code.begin);
  const auto record = [&](std::uint64_t index) {
    return vm_.at(blob.pc_descs.begin + index * pc_desc_bytes_);
  };
  const std::uint64_t count = blob.pc_descs.size() / pc_desc_bytes_;
  std::uint64_t low = 0;
  for (std::uint64_t high = count; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (record(middle).integer(pc_offset_) < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == count) return std::nullopt;
  const StructPtr found = record(low);
  const PcDesc desc{static_cast<std::uint32_t>(found.integer(scope_offset_)),
                    static_cast<std::uint32_t>(found.integer(objects_offset_)),
                    found.integer(pc_offset_) == wanted};
  return desc.scope != 0 ? std::optional(desc) : std::nullopt;
}

std::vector<StructPtr> code_heaps(const Vm& vm) {
  constexpr std::uint64_t kMostHeaps = 16;
  const Capability fields = vm.capability("code_heaps");
  if (!fields.has("CodeCache::_heaps")) return {fields.static_pointer("CodeCache::_heap")};
  const StructPtr list = fields.static_pointer("CodeCache::_heaps");
  const std::uint64_t count = checked_count(list.integer(fields.member("GrowableArrayBase::_len")),
                                            kMostHeaps, list.address(), "the number of code heaps");
  std::vector<StructPtr> heaps;
  heaps.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    heaps.push_back(list.follow(fields.member("GrowableArray<int>::_data")).follow_element(i));
  }
  return heaps;
}

}  // namespace vmcore::hotspot
