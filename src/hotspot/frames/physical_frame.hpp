#pragma once

#include "hotspot/code/code_cache.hpp"
#include "hotspot/code/methods.hpp"
#include "hotspot/frames/chunk_stack.hpp"

namespace vmcore::hotspot {

/// Where a walk stands.
struct FramePosition {
  Address sp;
  Address fp;
  Address pc;
  /// What `sp` was before an interpreted callee or an adapter extended the frame. A compiled
  /// frame's offsets count from here.
  Address unextended_sp = sp;
  /// Where the callee saved this frame's `fp`, which compiled code uses for values too.
  Address saved_fp;
};

enum class FrameType {
  interpreted,
  compiled,
  native_wrapper,
  stub,
  entry,  ///< the VM's call stub or an upcall stub, whose caller is native code
};

/// One frame as it lies on a stack or in a stack chunk, before inlining is undone.
struct PhysicalFrame : FramePosition {
  FrameType type = FrameType::stub;
  const CodeBlob* blob = nullptr;
  const MethodRecord* method = nullptr;
  int bci = 0;                    ///< of an interpreted frame
  std::optional<PcDesc> pc_desc;  ///< of a compiled frame
  /// The outermost of its frames in JavaThread::frames, once it has been named.
  std::optional<std::uint32_t> java_frame;
  bool approximate = false;
  bool deoptimized = false;
  bool in_continuation = false;
  std::optional<ChunkStack> chunk;
  bool all_references_narrow = false;  ///< as the collector leaves a chunk
};

}  // namespace vmcore::hotspot
