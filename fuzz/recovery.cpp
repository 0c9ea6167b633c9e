// What a flight recorder has in memory. Whatever that is, the chunk made of it must be whole.
#include <cstdlib>

#include "formats/jfr/recovery/chunk_writer.hpp"
#include "refusals.hpp"

namespace vmcore {
namespace {

/// The input is parts, each behind its 16-bit size: the metadata, the chunk that was open on disk,
/// a buffer of strings, and any other buffers. Constants with odd ids are still there.
class RecorderOfParts : public FlightRecorder {
 public:
  explicit RecorderOfParts(Cursor in) : metadata_(part(in)), open_chunk_(part(in)) {
    while (!in.at_end()) buffers_.push_back({in.address(), part(in), buffers_.empty()});
  }

  Bytes open_chunk() const { return open_chunk_; }

  const Findings& findings() const override { return findings_; }
  RecorderStatus status() const override { return {}; }
  std::vector<Buffer> buffers() const override { return buffers_; }
  std::vector<std::vector<std::uint8_t>> metadata_candidates() const override {
    return {{metadata_.begin(), metadata_.end()}};
  }
  std::vector<Type> types(const std::function<bool(std::int64_t)>& is_wanted) const override {
    if (!is_wanted(kLateType)) return {};
    return {{kLateType, "Late", "jdk.jfr.Event", {{.name = "startTime", .type = 4}}}};
  }
  std::optional<Stack> stack(std::uint64_t id) const override {
    return if_odd(id, Stack{{{.method = id}, {.method = id / 2}}});
  }
  std::optional<Method> method(std::uint64_t id) const override {
    return if_odd(id, Method{id / 2, "run", "()V"});
  }
  std::optional<Class> java_class(std::uint64_t id) const override {
    return if_odd(id, Class{"a.B", id / 2, "app"});
  }
  std::optional<Thread> thread(std::uint64_t id) const override {
    return if_odd(id, Thread{"main"});
  }

 private:
  static constexpr std::int64_t kLateType = 101;

  static Bytes part(Cursor& in) {
    const std::size_t size = in.read<std::uint16_t>();
    return in.take(std::min(size, in.remaining()));
  }

  template <class Constant>
  static std::optional<Constant> if_odd(std::uint64_t id, Constant constant) {
    if (id % 2 == 0) return std::nullopt;
    return constant;
  }

  Bytes metadata_;
  Bytes open_chunk_;
  std::vector<Buffer> buffers_;
  Findings findings_;
};

}  // namespace
}  // namespace vmcore

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  allow_refusal([&] {
    const RecorderOfParts recorder(Cursor({data, size}));
    Findings findings;
    const jfr::Salvage found = jfr::salvage(recorder, findings);
    jfr::ChunkWriter writer(found, {}, findings);
    allow_refusal([&] {
      jfr::Source source(recorder.open_chunk(), findings);
      if (const auto open = jfr::ChunkReader(source, findings).next()) writer.add_chunk(*open);
    });
    for (const jfr::Salvage::RawEvent& event : found.events) writer.add_event(event.bytes);
    Findings in_result;
    jfr::count_events(writer.finish(recorder), in_result);
    if (!in_result.complete()) std::abort();
  });
  return 0;
}
