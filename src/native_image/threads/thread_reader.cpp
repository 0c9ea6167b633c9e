#include "model/thread_objects.hpp"
#include "native_image/parts.hpp"
#include "native_image/threads/stack_reader.hpp"
#include "vmcore/base/parallel.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::native_image {
namespace {

class ImageThreads final : public ThreadReader {
 public:
  explicit ImageThreads(const Vm& vm) : vm_(vm) {}

  std::vector<JavaThread> platform_threads(const StackOptions& options, unsigned jobs,
                                           Findings& findings) const override {
    const std::vector<IsolateThread>& records = vm_.thread_list().threads();
    std::vector readers(std::max(jobs, 1U), StackReader(vm_, options));
    std::vector<JavaThread> threads(records.size());
    parallel_for(records.size(), jobs, [&](std::size_t index, unsigned worker) {
      threads[index] = readers[worker].read(records[index], findings);
    });
    return threads;
  }

  std::vector<JavaThread> unmounted_threads(const StackOptions& /*options*/, unsigned jobs,
                                            Findings& findings) const override {
    if (const std::size_t count = find_virtual_threads(vm_, jobs, findings).size(); count != 0) {
      findings.add({FindingKind::virtual_threads_not_read, Severity::inconclusive, Address(),
                    fmt::format("the stacks of a native image's {} are not read",
                                counted(count, "virtual thread"))});
    }
    return {};
  }

  bool may_have_unmounted_threads() const override { return false; }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<ThreadReader> open_thread_reader(const Vm& vm) {
  return std::make_unique<ImageThreads>(vm);
}

}  // namespace vmcore::native_image
