#pragma once

#include "hotspot/frames/frame_scanner.hpp"
#include "hotspot/frames/java_frames.hpp"
#include "vmcore/model/crash.hpp"

namespace vmcore::hotspot {

/// Reads whole stacks, one after another, for one worker. A stack that breaks keeps the frames
/// before the break, and says why in `broken_because` and in a finding.
class StackReader {
 public:
  StackReader(const Vm& vm, const StackOptions& options);

  void read_platform(const ThreadRecord& record, JavaThread& thread, Findings& findings);
  void read_unmounted(Address continuation, JavaThread& thread, Findings& findings);

  /// The stack that was read last.
  const WalkedStack& walked() const { return walked_; }
  void forget() {
    walked_.frames.clear();
    walked_.registers.reset();
  }
  FrameScanner& scanner() { return scanner_; }

 private:
  void walk_platform(const ThreadRecord& record, PhysicalFrames& frames);
  void walk_in_java(const ThreadRecord& record, const std::optional<FramePosition>& anchor,
                    PhysicalFrames& frames);
  void explain_fault(const PhysicalFrame& newest, JavaThread& thread);
  /// The registers of the thread's own work, before any signal handler ran.
  Registers interrupted_registers(const OsThread& thread);
  template <class Walk>
  void read(JavaThread& thread, const StackReferences& references, Findings& findings, Walk&& walk);

  StackWalker walker_;
  JavaFrames java_frames_;
  FrameScanner scanner_{walker_};
  WalkedStack walked_{walker_.references()};
  std::optional<Member> unpacked_frames_;
  std::optional<Crash> crash_;  // read on first need
};

}  // namespace vmcore::hotspot
