#pragma once

#include <map>

#include "hotspot/code/debug_info.hpp"
#include "hotspot/frames/frame_context.hpp"
#include "vmcore/memory/access.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hotspot {

/// Turns physical frames into the frames that Java code knows: named, with inlining undone, and
/// with their monitors and values. Not to be shared between threads.
class JavaFrames {
 public:
  JavaFrames(StackWalker& walker, const StackOptions& options);

  /// Fills in the thread's `frames` and `native_callers`. Damage in a frame's values becomes a
  /// finding. A frame that cannot be named throws, and the frames before it stay.
  void add(JavaThread& thread, WalkedStack& stack, Findings& findings) const;
  /// Names the methods inlined into the thread's newest frame, which has faulted by itself.
  void add_inlined_access(JavaThread& thread, WalkedStack& stack, const PhysicalFrame& faulted,
                          std::optional<MemoryAccess> access) const;

 private:
  struct NamedScope {
    Scope scope;
    const MethodRecord* method = nullptr;
  };

  /// From the innermost inlined method outward.
  const std::vector<NamedScope>& scopes_of(const PhysicalFrame& frame, PcDesc pc_desc) const;
  /// Too few where inlined methods are not known yet.
  std::size_t count_java_frames(const PhysicalFrames& frames) const;
  void add_interpreted(std::vector<Frame>& out, const FrameContext& context,
                       Findings& findings) const;
  void add_compiled(std::vector<Frame>& out, const FrameContext& context, Findings& findings) const;
  DebugInfo debug_info_of(const PhysicalFrame& frame, std::vector<std::uint8_t>& scratch) const;
  const MethodRecord& method_of_scope(const PhysicalFrame& frame, std::uint32_t index) const;
  Registers native_caller(const PhysicalFrame& entry) const;

  StackWalker& walker_;
  StackOptions options_;
  ValueLayout layout_;
  /// By nmethod and first scope. Thousands of threads wait at the same few places.
  mutable std::map<std::pair<Address, std::uint32_t>, std::vector<NamedScope>> scopes_;
};

}  // namespace vmcore::hotspot
