#pragma once

#include <unordered_set>

#include "openj9/threads/stack_reader.hpp"
#include "openj9/threads/thread_list.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::openj9 {

class Monitors;

class Threads final : public ThreadReader {
 public:
  explicit Threads(const Vm& vm) : vm_(vm), fields_(vm.capability("threads")) {}

  std::vector<JavaThread> platform_threads(const StackOptions& options, unsigned jobs,
                                           Findings& findings) const override;
  std::vector<JavaThread> unmounted_threads(const StackOptions& options, unsigned jobs,
                                            Findings& findings) const override;
  bool may_have_unmounted_threads() const override;

  /// A carrier has two stacks: its virtual thread's, and then its own.
  using Observer = std::function<void(const ThreadRecord&, const JavaThread&,
                                      std::span<const WalkedStack>, Findings& damage)>;
  std::vector<JavaThread> read_platform(const StackOptions& options, const Observer& observe,
                                        Findings& findings) const;
  /// The saved stack of a jdk.internal.vm.Continuation; empty if it has none, or is mounted.
  StackState stack_of_continuation(const Object& continuation) const;

 private:
  void read_identity(const ThreadRecord& record, JavaThread& thread) const;
  void read_state(const ThreadRecord& record, JavaThread& thread) const;
  void read_wait(const ThreadRecord& record, Monitors& monitors,
                 const std::unordered_map<Address, std::int64_t>& ids, JavaThread& thread) const;
  std::vector<WalkedStack> read_stacks(const ThreadRecord& record, StackReader& reader,
                                       JavaThread& thread, Findings& damage) const;
  void place_on_native_stack(const ThreadRecord& record, std::span<const WalkedStack> stacks,
                             JavaThread& thread) const;
  bool has_flag(const ThreadRecord& record, std::string_view flag) const;
  Address continuation_of(const ThreadRecord& record) const;

  const Vm& vm_;
  Capability fields_;
  Lazy<std::unordered_set<Address>> mounted_;
};

}  // namespace vmcore::openj9
