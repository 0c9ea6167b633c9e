#include "native_image/code/code_info.hpp"
#include "native_image/parts.hpp"
#include "vmcore/model/parts/code_reader.hpp"

namespace vmcore::native_image {
namespace {

/// All of it was compiled ahead of time, and it checks for null without a fault.
class ImageCodeReader final : public CodeReader {
 public:
  explicit ImageCodeReader(const Vm& vm) : vm_(vm) {}

  std::optional<GeneratedCode> code_at(Address address) override {
    const CodeInfo& code = vm_.code();
    if (!code.range().contains(address)) return std::nullopt;
    GeneratedCode found{CodeKind::compiled_method, code.extent_of_method(address)};
    if (const std::optional<RecordedFrame> frame = code.method_around(address)) {
      const Method method = code.method_of(*frame);
      found.name = fmt::format("{}.{}", method.class_name, method.name);
    }
    found.description = "the image's code of " + (found.name.empty() ? "a method" : found.name);
    return found;
  }

  std::vector<Frame> frames_at(Address pc) override {
    const CodeInfo& code = vm_.code();
    const std::optional<CodeEntry> site = code.call_site_at(pc);
    return frames_of(site ? code.record_of(*site) : FrameRecord(), [&](const RecordedFrame& each) {
      return std::make_shared<const Method>(code.method_of(each));
    });
  }

  std::optional<CompileTask> task_of(const JavaThread& /*thread*/) override { return std::nullopt; }
  Address native_function_of(const Method& /*method*/) override { return {}; }
  std::string_view intended_fault(const Crash& /*crash*/, const JavaThread& /*thread*/) override {
    return {};
  }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<CodeReader> open_code_reader(const Vm& vm) {
  return std::make_unique<ImageCodeReader>(vm);
}

}  // namespace vmcore::native_image
