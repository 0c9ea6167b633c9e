#include "hotspot/threads/backtraces.hpp"

#include "hotspot/code/methods.hpp"
#include "hotspot/vm/release_formats.hpp"
#include "hotspot/vm/root_field.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

/// A backtrace is a list of chunks. Each is an Object[] of parallel arrays, and a link.
class Backtraces final : public ExceptionReader {
 public:
  explicit Backtraces(const Vm& vm)
      : vm_(vm),
        fields_(vm.capability("backtraces")),
        methods_(vm, read_release_formats(vm).stream_bias) {}

  std::vector<Frame> decode_backtrace(const Object& throwable) override {
    Address backtrace = throwable.field("backtrace").address();
    constexpr std::uint64_t kMostChunks = 1U << 16;
    constexpr std::uint32_t kLengthWithContinuations = 7;
    std::vector<Frame> frames;
    ChainGuard guard("a backtrace", kMostChunks);
    while (guard.visit(backtrace)) {
      const Object chunk(vm_, backtrace);
      add_frames(chunk, frames);
      backtrace = chunk.element(chunk.length() >= kLengthWithContinuations ? 5 : 4).address();
    }
    return frames;
  }

  std::vector<PendingException> pending() const override {
    const RootField field(fields_, "ThreadShadow::_pending_exception");
    std::vector<PendingException> found;
    for (const ThreadRecord& record : vm_.thread_list()) {
      if (const Address exception = field.read(vm_, record.thread))
        found.push_back({record.thread.address(), exception});
    }
    return found;
  }

 private:
  void add_frames(const Object& chunk, std::vector<Frame>& frames) {
    constexpr std::uint32_t kChunkFrames = 32;
    const Object ids(vm_, chunk.element(0).address());
    const Object positions(vm_, chunk.element(1).address());
    const Object mirrors(vm_, chunk.element(2).address());
    for (std::uint32_t i = 0; i < kChunkFrames; ++i) {
      const std::optional<Object> mirror = Object::at(vm_, mirrors.element(i).address());
      if (!mirror) break;
      const auto position = static_cast<std::uint32_t>(positions.element(i).bits);
      const int bci = static_cast<int>(position >> 16);
      const MethodRecord& method =
          method_of(*mirror, static_cast<std::uint16_t>(ids.element(i).bits));
      Frame& frame = frames.emplace_back();
      frame.java_method = method.shared_from_this();
      if (method.is_native) {
        frame.kind = FrameKind::native_method;
        continue;
      }
      frame.bci = bci;
      frame.line = line_at(method.lines, bci);
      // The lines are those of the class's current version. An archived class starts at any.
      const std::int64_t version = mirror->field("classRedefinedCount").integer();
      frame.approximate = version != 0 && version != (position & UINT16_MAX);
    }
  }

  const MethodRecord& method_of(const Object& mirror, std::uint16_t id) {
    const auto [known, is_new] = methods_by_id_.try_emplace(mirror.address());
    if (is_new) known->second = number_methods(mirror);
    const auto found = known->second.find(id);
    if (found == known->second.end()) {
      throw CorruptData(mirror.address(),
                        fmt::format("a backtrace names method {} of the class at {}, which has "
                                    "no such method",
                                    id, mirror.address()));
    }
    return methods_.at(found->second);
  }

  using MethodsById = std::unordered_map<std::uint16_t, Address>;

  MethodsById number_methods(const Object& mirror) const {
    constexpr std::uint64_t kMostMethods = 1U << 17;
    MethodsById numbered;
    const JavaClass* holder = mirrored_class(vm_, mirror.address(), mirror.java_class());
    if (holder == nullptr || holder->is_array) return numbered;
    const StructPtr array =
        vm_.at(holder->address).follow(fields_.member("InstanceKlass::_methods"));
    const StructPtr elements = array.embedded(fields_.member("Array<Method*>::_data"));
    const std::uint64_t count = checked_count(array.integer(fields_.member("Array<int>::_length")),
                                              kMostMethods, array.address(), "the method count");
    const Member body = fields_.member("Method::_constMethod");
    const Member id = fields_.member("ConstMethod::_method_idnum");
    for (std::uint64_t i = 0; i < count; ++i) {
      const StructPtr method = elements.follow_element(i);
      numbered.emplace(method.follow(body).integer(id), method.address());
    }
    return numbered;
  }

  const Vm& vm_;
  Capability fields_;
  Methods methods_;
  std::unordered_map<Address, MethodsById> methods_by_id_;
};

}  // namespace

std::unique_ptr<ExceptionReader> open_exception_reader(const Vm& vm) {
  return std::make_unique<Backtraces>(vm);
}

}  // namespace vmcore::hotspot
