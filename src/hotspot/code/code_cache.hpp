#pragma once

#include <map>
#include <unordered_map>

#include "hotspot/vm.hpp"
#include "vmcore/base/cursor.hpp"

namespace vmcore::hotspot {

enum class BlobKind { compiled_method, upcall_stub, continuation_stubs, other };

/// A piece of generated code.
struct CodeBlob {
  Address address;
  BlobKind kind = BlobKind::other;
  std::string name;
  AddressRange code;
  std::uint64_t frame_bytes = 0;  ///< zero if its frames have no fixed size

  // The rest is for a compiled method or native wrapper.
  Address method;
  std::array<Address, 2> deopt_handlers;
  std::uint64_t original_pc_offset = 0;
  AddressRange pc_descs;
  AddressRange scopes;
  Address oops;
  Address oops_end;
  Address metadata;
};

/// Where the debug information for one pc starts, as offsets into its method's scopes.
struct PcDesc {
  std::uint32_t scope = 0;
  std::uint32_t objects = 0;
  bool exact = false;  ///< otherwise it describes the next pc that has any
};

/// Finds the code that a pc is in, reading each blob once. Not to be shared between threads.
class CodeCache {
 public:
  explicit CodeCache(const Vm& vm);

  bool contains(Address pc) const { return heap_of(pc) != nullptr; }
  /// Null if no live blob has code at `pc`.
  const CodeBlob* find(Address pc);
  /// The same for any address in a blob, its header included.
  const CodeBlob* blob_holding(Address address);
  /// The description of `pc`, or else of the nearest pc after it.
  std::optional<PcDesc> describe(const CodeBlob& blob, Address pc);

 private:
  struct CodeHeap {
    AddressRange range;
    Address segment_map;
    unsigned segment_shift = 0;
  };

  std::optional<PcDesc> search_pc_descs(const CodeBlob& blob, Address pc) const;
  const CodeHeap* heap_of(Address pc) const;
  Address blob_start(const CodeHeap& heap, Address pc) const;
  CodeBlob read_blob(Address address) const;
  void read_compiled_method(CodeBlob& blob) const;
  /// A part of a blob, which the VM records as an address or as an offset from the blob.
  Address part(const CodeBlob& blob, std::string_view key) const;

  const Vm& vm_;
  Capability fields_;
  std::vector<CodeHeap> heaps_;
  std::uint64_t pc_desc_bytes_;
  Member pc_offset_;
  Member scope_offset_;
  Member objects_offset_;
  std::unordered_map<Address, CodeBlob> blobs_;
  std::unordered_map<Address, const CodeBlob*> by_pc_;
  std::map<std::pair<Address, Address>, std::optional<PcDesc>> pc_descs_;  // by blob and pc
};

/// The CodeHeap structures that make up the code cache.
std::vector<StructPtr> code_heaps(const Vm& vm);

}  // namespace vmcore::hotspot
