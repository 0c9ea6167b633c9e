#include "query/instance_stream.hpp"

#include <algorithm>
#include <utility>

namespace vmcore::query {
namespace {

/// Thrown by a sink that wants no more.
struct EndOfWalk : std::exception {};

void copy_instances(std::span<const HeapObject> objects, const ClassSet& classes,
                    std::vector<HeapObject>& instances) {
  for (const HeapObject& each : objects) {
    if (classes[each.class_id] != 0) instances.push_back(each);
  }
}

}  // namespace

std::optional<std::vector<HeapObject>> list_few_instances(Context& context,
                                                          const ClassSet& classes) {
  constexpr std::size_t kMost = 1U << 17;
  struct alignas(64) Share {
    std::vector<HeapObject> instances;
  };
  struct Sink final : ObjectSink {
    explicit Sink(const ClassSet& wanted) : classes(wanted) {}
    void begin(unsigned workers) override {
      shares.assign(workers, {});
      count = 0;
    }
    void take(unsigned worker, std::span<const HeapObject> objects) override {
      std::vector<HeapObject>& own = shares[worker].instances;
      const std::size_t before = own.size();
      copy_instances(objects, classes, own);
      if (own.size() == before) return;
      count += own.size() - before;
      if (count > kMost) throw EndOfWalk();
    }
    const ClassSet& classes;
    std::vector<Share> shares;
    std::atomic<std::size_t> count = 0;
  } sink(classes);
  try {
    context.runtime.heap().walk(sink, context.jobs, context.findings);
  } catch (const EndOfWalk&) {
    return std::nullopt;
  }
  std::vector<HeapObject> all;
  for (const Share& share : sink.shares)
    std::ranges::copy(share.instances, std::back_inserter(all));
  std::ranges::sort(all, {}, &HeapObject::address);
  return all;
}

InstanceStream::InstanceStream(Context& context, const ClassSet& classes)
    : context_(context), classes_(classes), walker_(&InstanceStream::walk, this) {}

InstanceStream::~InstanceStream() {
  {
    const std::scoped_lock lock(mutex_);
    is_abandoned_ = true;
  }
  changed_.notify_all();
  walker_.join();
}

void InstanceStream::walk() {
  try {
    context_.runtime.heap().walk(*this, 1, context_.findings);
    if (!filling_.empty()) hand_over();
  } catch (...) {
    failure_ = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  is_finished_ = true;
  changed_.notify_all();
}

void InstanceStream::take(unsigned /*worker*/, std::span<const HeapObject> objects) {
  constexpr std::size_t kBatch = 1U << 13;
  if (is_abandoned_) throw EndOfWalk();
  copy_instances(objects, classes_, filling_);
  if (filling_.size() >= kBatch) hand_over();
}

void InstanceStream::hand_over() {
  constexpr std::size_t kMostReady = 16;
  const std::size_t size = filling_.size();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ready_.size() < kMostReady || is_abandoned_; });
  ready_.push_back(std::exchange(filling_, {}));
  lock.unlock();
  changed_.notify_all();
  filling_.reserve(2 * size);
}

std::span<const HeapObject> InstanceStream::next_batch() {
  context_.poll();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_.empty() || is_finished_; });
  if (ready_.empty() && failure_) std::rethrow_exception(failure_);
  if (ready_.empty()) return {};
  reading_ = std::move(ready_.front());
  ready_.pop_front();
  lock.unlock();
  changed_.notify_all();
  return reading_;
}

}  // namespace vmcore::query
