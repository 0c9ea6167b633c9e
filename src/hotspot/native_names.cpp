#include "hotspot/native_names.hpp"

#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/vm/thread_records.hpp"
#include "hotspot/vm_areas.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore::hotspot {
namespace {

class HotSpotNames final : public NativeNames {
 public:
  explicit HotSpotNames(const Vm& vm) : vm_(vm) {}

  std::optional<VmArea> area_at(Address address) const override {
    return find_vm_area(vm_, address);
  }

  const JavaClass* class_of_compressed_pointer(std::uint64_t number) const override {
    return vm_.objects().class_of_compressed_pointer(number);
  }

  std::string vm_thread_name(const OsThread& thread) const override {
    return ThreadRecords(vm_).name_of(thread);
  }

  Address vm_thread_record(const OsThread& thread) const override {
    const std::vector<Address> records = ThreadRecords(vm_).records_of(thread);
    return records.size() == 1 ? records.front() : Address();
  }

  bool reports_error(const Frame& frame) const override {
    constexpr std::array<std::string_view, 5> kPrefixes{"os::abort(", "VMError::", "report_fatal(",
                                                        "report_vm_", "report_java_out_of_memory("};
    return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
      return frame.native().symbol.starts_with(prefix);
    });
  }

  std::string_view thread_that_runs(const Frame& frame) const override {
    return frame.native().symbol == "WatcherThread::run()" ? "VM Periodic Task Thread" : "";
  }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<NativeNames> open_native_names(const Vm& vm) {
  return std::make_unique<HotSpotNames>(vm);
}

}  // namespace vmcore::hotspot
