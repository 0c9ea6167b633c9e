#pragma once

#include "native_image/threads/stack_walker.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::native_image {

struct StackReference {
  Address object;
  Address slot;                        ///< null for a register
  std::optional<std::uint32_t> frame;  ///< an index into JavaThread::frames
  bool is_guessed = false;             ///< no stack map lists it
};

/// The words of `range` that lead to a valid header, as addresses or as offsets from the base.
std::vector<StackReference> guess_references(const Vm& vm, AddressRange range);

/// Reads threads with their frames and locks. It is one thread's.
class StackReader {
 public:
  StackReader(const Vm& vm, const StackOptions& options) : vm_(vm), options_(options) {}

  /// Also gives the references of its stack, if asked.
  JavaThread read(const IsolateThread& record, Findings& findings,
                  std::vector<StackReference>* references = nullptr);

 private:
  void add_frames(const IsolateThread& record, const PhysicalFrame& physical, JavaThread& thread);
  void add_mapped_references(const PhysicalFrame& physical, JavaThread& thread);
  void add_guessed_references(const IsolateThread& record, const WalkedStack& stack,
                              const JavaThread& thread);
  void add_held_monitors(JavaThread& thread) const;
  void add_wait(JavaThread& thread) const;
  std::shared_ptr<const Method> method_of(const RecordedFrame& frame);

  const Vm& vm_;
  StackOptions options_;
  std::vector<StackReference> references_;  // of the thread being read, innermost first
  std::map<std::pair<std::int64_t, std::int64_t>, std::shared_ptr<const Method>> methods_;
};

}  // namespace vmcore::native_image
