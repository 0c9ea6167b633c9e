#include "formats/hprof/contents.hpp"

#include <algorithm>
#include <utility>

#include "vmcore/model/object.hpp"

namespace vmcore::hprof {
namespace {

class ContentsSink final : public ObjectSink {
 public:
  ContentsSink(const Runtime& runtime, const HeapGraph* live, Progress progress, Findings& findings)
      : runtime_(runtime),
        classes_(runtime.classes()),
        mirrors_(classes_.boot_class("java.lang.Class")),
        live_(live),
        findings_(findings),
        progress_(progress, "finding objects", bytes_to_walk(runtime.heap())) {}

  void begin(unsigned workers) override {
    contents_.written = ObjectStarts(runtime_.memory(), runtime_.heap().regions());
    contents_.left_out = ObjectStarts(runtime_.memory(), runtime_.heap().regions());
    workers_.assign(workers, {.seen = std::vector<Seen>(classes_.size())});
  }

  void take(unsigned index, std::span<const HeapObject> objects) override {
    constexpr std::uint64_t kProgressStep = 1U << 22;
    Worker& worker = workers_[index];
    bool is_plain = live_ == nullptr;
    std::uint64_t bytes = 0;
    for (const HeapObject& object : objects) {
      is_plain &= worker.seen[object.class_id] == Seen::plain;
      bytes += object.bytes;
    }
    if (!is_plain || bytes >= kLargeArrayBytes) objects = sort_out(worker, objects);
    contents_.written.add(objects);
    worker.objects += objects.size();
    worker.unshown_bytes += bytes;
    if (worker.unshown_bytes >= kProgressStep)
      progress_.advance(std::exchange(worker.unshown_bytes, 0));
  }

  Contents finish() {
    contents_.has_instances.resize(classes_.size());
    for (const Worker& worker : workers_) {
      contents_.objects += worker.objects;
      std::ranges::copy(worker.large_arrays, std::back_inserter(contents_.large_arrays));
      for (ClassId id = 0; id < worker.seen.size(); ++id) {
        if (worker.seen[id] != Seen::never) contents_.has_instances[id] = true;
      }
    }
    std::ranges::sort(contents_.large_arrays, {}, &HeapObject::address);
    return std::move(contents_);
  }

 private:
  /// Whether an instance of a class was written, and if so whether all of them will be.
  enum class Seen : std::uint8_t { never, plain, mirrors };

  struct alignas(64) Worker {
    std::vector<Seen> seen;
    std::vector<HeapObject> large_arrays;
    std::uint64_t objects = 0;
    std::uint64_t unshown_bytes = 0;
    std::vector<Solidity> solidities;
    std::vector<HeapObject> kept;
    std::vector<HeapObject> dropped;
  };

  /// The VM leaves the objects and mirrors of classes that are not loaded out of its dumps too.
  bool belongs_to_loaded_class(const HeapObject& object) const {
    const JavaClass& type = classes_[object.class_id];
    if (&type != mirrors_) return type.loaded;
    const JavaClass* mirrored = mirrored_class(runtime_, object.address, findings_);
    return mirrored == nullptr || (mirrored->loaded && mirrored->mirror == object.address);
  }

  std::span<const HeapObject> sort_out(Worker& worker, std::span<const HeapObject> objects) {
    worker.kept.clear();
    worker.dropped.clear();
    worker.solidities.assign(objects.size(), Solidity::hard);
    if (live_ != nullptr) live_->solidities(objects, worker.solidities);
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const HeapObject& object = objects[i];
      Seen& seen = worker.seen[object.class_id];
      if (worker.solidities[i] == Solidity::sweep ||
          (seen != Seen::plain && !belongs_to_loaded_class(object))) {
        worker.dropped.push_back(object);
        continue;
      }
      if (seen == Seen::never)
        seen = &classes_[object.class_id] == mirrors_ ? Seen::mirrors : Seen::plain;
      worker.kept.push_back(object);
      if (object.bytes >= kLargeArrayBytes && classes_[object.class_id].is_array)
        worker.large_arrays.push_back(object);
    }
    contents_.left_out.add(worker.dropped);
    return worker.kept;
  }

  const Runtime& runtime_;
  const ClassTable& classes_;
  const JavaClass* mirrors_;
  const HeapGraph* live_;
  Findings& findings_;
  ProgressBar progress_;
  Contents contents_;
  std::vector<Worker> workers_;
};

}  // namespace

const JavaClass* mirrored_class(const Runtime& runtime, Address mirror, Findings& findings) {
  const JavaClass* mirrored = nullptr;
  findings.attempt("a Class object", [&] {
    const JavaClass& type = *runtime.object_reader().read_header(mirror).java_class;
    if (!is_mirror_type(type))
      throw CorruptData(mirror, fmt::format("the one at {} is a {}", mirror, type.name));
    mirrored = runtime.class_reader().class_of_mirror(mirror);
  });
  return mirrored;
}

Contents find_contents(const Runtime& runtime, const HeapGraph* live, const HprofOptions& options,
                       Findings& findings) {
  ContentsSink sink(runtime, live, options.progress, findings);
  const WalkCoverage coverage = runtime.heap().walk(sink, options.jobs, findings);
  Contents contents = sink.finish();
  contents.has_gaps = coverage.skipped_bytes != 0;
  return contents;
}

}  // namespace vmcore::hprof
