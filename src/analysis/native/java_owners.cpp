#include "analysis/native/java_owners.hpp"

#include <algorithm>

#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore {
namespace {

/// A class that owns native memory, and the way from an instance to its address.
struct OwnerRule {
  std::string_view class_suffix;  ///< frameworks are often shaded under other packages
  std::string_view holder;  ///< the field that leads to the object with the address; may be empty
  std::string_view address;
  bool is_buffer = false;
};

constexpr auto kOwnerRules = std::to_array<OwnerRule>({
    {".buffer.PoolChunk", "memory", "address", true},
    {"java.nio.DirectByteBuffer", "", "address", true},
    {"java.util.zip.Deflater", "zsRef", "address"},
    {"java.util.zip.Inflater", "zsRef", "address"},
    {"jdk.internal.foreign.NativeMemorySegmentImpl", "", "min"},
});

const OwnerRule* rule_for(const JavaClass& java_class) {
  for (const JavaClass* each = &java_class; each != nullptr && !java_class.is_array;
       each = each->super) {
    for (const OwnerRule& rule : kOwnerRules) {
      if (each->name.ends_with(rule.class_suffix)) return &rule;
    }
  }
  return nullptr;
}

/// A buffer or segment keeps its address after its memory has been freed.
bool has_been_released(const Object& object) {
  if (object.has_field("scope")) {
    const std::optional<Object> scope = object.follow("scope");
    return scope && scope->has_field("state") && scope->field("state").integer() < 0;
  }
  const std::optional<Object> cleaner =
      object.has_field("cleaner") ? object.follow("cleaner") : std::nullopt;
  return cleaner && cleaner->has_field("referent") &&
         (cleaner->field("next").address() == cleaner->address() ||
          !cleaner->field("referent").address());
}

/// Null for a slice or a view, which shares the memory of another buffer.
Address address_by_rule(const Object& object, const OwnerRule& rule) {
  if (object.has_field("att") && object.field("att").address()) return {};
  std::optional<Object> holder = object;
  if (!rule.holder.empty())
    holder = object.has_field(rule.holder) ? object.follow(rule.holder) : std::nullopt;
  return holder && holder->has_field(rule.address) ? Address(holder->field(rule.address).bits)
                                                   : Address();
}

struct LongFields {
  std::vector<std::uint32_t> offsets;
  std::uint32_t array_start = 0;  ///< of a long[], or of the statics in a class's mirror
  const OwnerRule* rule = nullptr;
  std::uint8_t rank = BlockClaim::kHasItsStart;
};

std::vector<LongFields> list_long_fields(const Runtime& runtime, Findings& findings) {
  std::vector<LongFields> all(runtime.classes().size());
  for (const JavaClass& each : runtime.classes()) {
    LongFields& fields = all[each.id];
    if ((each.is_array && each.element_kind == JavaKind::int64) || is_mirror_type(each))
      fields.array_start = align_up(each.fixed_bytes, kWord);
    if (each.is_array || !each.loaded) continue;
    fields.rule = rule_for(each);
    if (each.name.starts_with("java.nio.") || each.name.starts_with("jdk.internal.foreign."))
      fields.rank = BlockClaim::kMayOwnIt;
    findings.attempt("a class's fields", [&] {
      for (const JavaField* field : instance_fields(runtime, each)) {
        if (field->kind == JavaKind::int64) fields.offsets.push_back(field->offset);
      }
    });
  }
  return all;
}

class ClaimCollector {
 public:
  ClaimCollector(const Runtime& runtime, const MallocHeap& blocks,
                 const std::vector<LongFields>& fields)
      : runtime_(&runtime), blocks_(&blocks), fields_(&fields), memory_(runtime.memory()) {}

  void visit(const HeapObject& object) {
    const LongFields& fields = (*fields_)[object.class_id];
    if (fields.rule != nullptr) [[unlikely]] {
      bool is_released = false;
      Findings().attempt("an owner", [&] {
        const Object owner(*runtime_, object.address);
        is_released = has_been_released(owner);
        if (!is_released)
          add(object, address_by_rule(owner, *fields.rule), fields.rule - kOwnerRules.data());
      });
      if (is_released) return;
    }
    if (fields.offsets.empty() && fields.array_start == 0) return;
    const std::uint8_t* bytes = memory_.find(object.address, object.bytes);
    if (bytes == nullptr) return;
    for (const std::uint32_t offset : fields.offsets) {
      if (offset + kWord <= object.bytes) add(object, load<Address>(bytes + offset), fields.rank);
    }
    for (std::uint64_t at = fields.array_start; at != 0 && at + kWord <= object.bytes; at += kWord)
      add(object, load<Address>(bytes + at), fields.rank);
  }

  std::vector<BlockClaim> claims;

 private:
  void add(const HeapObject& object, Address pointer, std::uint8_t rank) {
    const std::optional<BlockId> id = blocks_->find(pointer);
    if (!id) [[likely]]
      return;
    const Block block = (*blocks_)[*id];
    if (block.state != BlockState::used) return;
    // Native Memory Tracking puts a header of this size before each of the VM's blocks.
    const bool is_start = pointer == block.address || pointer == block.address + kChunkHeaderBytes;
    constexpr std::uint64_t kCacheLine = 64;
    const bool is_rounded_up =
        pointer.value() % kCacheLine == 0 &&
        pointer - block.address < std::min(kSmallestPageBytes, block.chunk_bytes / 2);
    if (rank >= BlockClaim::kHasItsStart && !is_start)
      rank = is_rounded_up ? BlockClaim::kMayOwnIt : BlockClaim::kPointsInside;
    claims.push_back({*id, object.class_id, object.address, rank});
  }

  const Runtime* runtime_;
  const MallocHeap* blocks_;
  const std::vector<LongFields>* fields_;
  MemoryWindow memory_;
};

}  // namespace

bool BlockClaim::is_zlib_stream() const {
  return rank < kOwnerRules.size() && kOwnerRules.at(rank).holder == "zsRef";
}

bool is_buffer_class(const JavaClass& java_class) {
  const OwnerRule* rule = rule_for(java_class);
  return rule != nullptr && rule->is_buffer;
}

std::vector<BlockClaim> find_block_claims(const Runtime& runtime, const MallocHeap& blocks,
                                          const HeapGraph* graph, unsigned jobs,
                                          Findings& findings) {
  const std::vector<LongFields> fields = list_long_fields(runtime, findings);
  std::vector<BlockClaim> claims;
  for (const ClaimCollector& each : fold_objects(
           runtime.heap(), jobs, findings, ClaimCollector(runtime, blocks, fields),
           [](ClaimCollector& collector, const HeapObject& object) { collector.visit(object); }))
    claims.insert(claims.end(), each.claims.begin(), each.claims.end());
  if (graph != nullptr) {
    // A dead object may still have the address of what it freed, and another has been given since.
    const auto solidity = [&](const BlockClaim& claim) {
      return graph->has_object(claim.object) ? graph->solidity(claim.object) : Solidity::sweep;
    };
    for (BlockClaim& claim : claims) claim.is_garbage = solidity(claim) > Solidity::soft;
    std::erase_if(claims,
                  [&](const BlockClaim& claim) { return solidity(claim) == Solidity::sweep; });
  }
  std::ranges::sort(claims, {}, [](const BlockClaim& each) {
    return std::tuple(each.block, each.rank, each.is_garbage, each.object);
  });
  claims.erase(std::ranges::unique(claims, {}, &BlockClaim::block).begin(), claims.end());
  return claims;
}

}  // namespace vmcore
