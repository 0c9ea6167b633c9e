#include "native_image/parts.hpp"
#include "native_image/threads/thread_list.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore::native_image {
namespace {

class ImageNames final : public NativeNames {
 public:
  explicit ImageNames(const Vm& vm) : vm_(vm) {}

  std::optional<VmArea> area_at(Address address) const override {
    const ThreadList& list = vm_.thread_list();
    for (const IsolateThread& thread : list.threads()) {
      if (const AddressRange own{thread.address, thread.address + list.record_bytes()};
          own.contains(address))
        return VmArea{own, PlaceKind::thread, "the IsolateThread", thread.address};
      if (thread.stack.contains(address))
        return VmArea{thread.stack, PlaceKind::thread_stack, "the stack", thread.address};
    }
    return std::nullopt;
  }

  std::string vm_thread_name(const OsThread& /*thread*/) const override { return {}; }
  bool reports_error(const Frame& /*frame*/) const override { return false; }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<NativeNames> open_native_names(const Vm& vm) {
  return std::make_unique<ImageNames>(vm);
}

}  // namespace vmcore::native_image
