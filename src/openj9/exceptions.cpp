#include "openj9/exceptions.hpp"

#include "openj9/classes/methods.hpp"
#include "openj9/objects.hpp"
#include "openj9/threads/thread_list.hpp"
#include "vmcore/base/stack_limits.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::openj9 {
namespace {

class OpenJ9Exceptions final : public ExceptionReader {
 public:
  explicit OpenJ9Exceptions(const Vm& vm) : vm_(vm), methods_(vm) {}

  /// `walkback` has the pc of each frame. In a preallocated one, zeros follow.
  std::vector<Frame> decode_backtrace(const Object& throwable) override {
    const std::optional<Object> pcs = throwable.follow("walkback");
    std::vector<Frame> frames;
    for (std::uint32_t i = 0;
         pcs && i < std::min<std::uint64_t>(pcs->length(), StackLimits::kFrames); ++i) {
      const Address pc = pcs->element(i).address();
      if (!pc) break;
      // That of a native method is one byte before its own.
      std::shared_ptr<const MethodRecord> method = methods_.containing(pc + 1);
      if (!method || !method->is_native) method = methods_.containing(pc);
      if (method) {
        frames.push_back(java_frame(method, pc - method->bytecodes.begin));
        continue;
      }
      Frame& compiled = frames.emplace_back();
      compiled.kind = FrameKind::native;
      compiled.pc = pc;
      compiled.approximate = true;
    }
    return frames;
  }

  std::vector<PendingException> pending() const override {
    const Member current = vm_.capability("thread_roots").member("J9VMThread::currentException");
    std::vector<PendingException> found;
    for (const ThreadRecord& record : vm_.thread_list()) {
      if (const Address exception = vm_.objects().in_root(record.thread.address_of(current)))
        found.push_back({record.thread.address(), exception});
    }
    return found;
  }

 private:
  const Vm& vm_;
  Methods methods_;
};

}  // namespace

std::unique_ptr<ExceptionReader> open_exceptions(const Vm& vm) {
  return std::make_unique<OpenJ9Exceptions>(vm);
}

}  // namespace vmcore::openj9
