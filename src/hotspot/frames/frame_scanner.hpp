#pragma once

#include <functional>

#include "hotspot/frames/oop_maps.hpp"
#include "vmcore/base/lazy.hpp"

namespace vmcore::hotspot {

/// A reference that a frame holds. It is never null.
struct FrameReference {
  Address object;
  Address slot;  ///< null for a register, or for the class of the frame's method
  bool conservative = false;
  /// The interpreter does not tag it, but the method's bytecodes show that it is a reference.
  bool is_inferred = false;
};

using FrameVisitor = std::function<void(const FrameReference&)>;

/// Finds the references in physical frames. Not to be shared between threads.
class FrameScanner {
 public:
  explicit FrameScanner(StackWalker& walker) : walker_(walker) {}

  /// The values of one frame of `stack`.
  void scan(const WalkedStack& stack, std::size_t index, const FrameVisitor& visit);
  /// What a frame needs in order to run: its method's class, and the constants of its code.
  void scan_code(const WalkedStack& stack, const PhysicalFrame& frame, const FrameVisitor& visit);
  /// All that a jdk.internal.vm.StackChunk holds in its stack.
  void scan_chunk(const Object& chunk, const FrameVisitor& visit);

  /// Takes each word for a reference if it could be one.
  void guess_words(const StackReferences& references, AddressRange words,
                   const FrameVisitor& visit) const;
  /// The same for one word of compiled code, which may also hold compressed references.
  void guess_compiled(const StackReferences& references, std::uint64_t word, Address slot,
                      const FrameVisitor& visit) const;

 private:
  struct Layout {
    explicit Layout(const Vm& vm);
    Member pool_holder;
    Member monitor_object;
    std::uint64_t monitor_bytes = 0;
    std::optional<Member> holds_arguments;
  };

  const Layout& layout() const { return layout_.make(walker_.vm()); }
  const std::optional<OopMap>& map_of(const PhysicalFrame& frame);
  bool is_resolving_a_call(const PhysicalFrame* frame) const;
  void scan_interpreted(const StackReferences& references, const PhysicalFrame& frame,
                        const PhysicalFrame* callee, const FrameVisitor& visit) const;
  void scan_locals(const StackReferences& references, const PhysicalFrame& frame,
                   const FrameVisitor& visit) const;
  void scan_mapped(const StackReferences& references, const PhysicalFrame& frame,
                   const PhysicalFrame* callee, const OopMap& map, const FrameVisitor& visit);
  void scan_bitmap(const ChunkStack& chunk, AddressRange slots, const FrameVisitor& visit) const;
  void guess(const StackReferences& references, std::uint64_t word, Address slot,
             const FrameVisitor& visit) const;

  StackWalker& walker_;
  Lazy<Layout> layout_;
  std::unordered_map<Address, std::optional<OopMap>> maps_;  // by pc
};

}  // namespace vmcore::hotspot
