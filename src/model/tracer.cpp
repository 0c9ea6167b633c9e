#include "model/tracer.hpp"

#include <array>
#include <atomic>
#include <condition_variable>

#include "vmcore/base/parallel.hpp"

namespace vmcore {
namespace {

/// Hands work from a thread that has plenty to those that have none.
class SharedWork {
 public:
  explicit SharedWork(std::vector<Address> seeds) { parcels_.push_back(std::move(seeds)); }

  /// Waits for a parcel. Returns false once no thread has any work left.
  bool take(std::vector<Address>& work, bool was_busy) {
    std::unique_lock lock(mutex_);
    if (was_busy && --busy_ == 0) changed_.notify_all();
    ++waiting_;
    changed_.wait(lock, [&] { return !parcels_.empty() || busy_ == 0 || abandoned_; });
    --waiting_;
    if (parcels_.empty() || abandoned_) return false;
    work = std::move(parcels_.back());
    parcels_.pop_back();
    ++busy_;
    return true;
  }

  void share_if_wanted(std::vector<Address>& work) {
    constexpr std::size_t kWorthSharing = 128;
    constexpr std::size_t kLargestParcel = 1U << 16;
    if (work.size() < kWorthSharing || waiting_.load(std::memory_order_relaxed) == 0) return;
    const std::scoped_lock lock(mutex_);
    if (parcels_.size() >= waiting_) return;
    const std::size_t given = std::min(work.size() / 2, kLargestParcel);
    // The oldest entries lead to the most objects. The newest fill their place.
    const std::span all(work);
    parcels_.emplace_back(all.begin(), all.first(given).end());
    std::ranges::copy(all.last(given), all.begin());
    work.resize(work.size() - given);
    changed_.notify_one();
  }

  void abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::vector<Address>> parcels_;
  std::atomic<unsigned> waiting_ = 0;
  unsigned busy_ = 0;
  bool abandoned_ = false;
};

std::vector<WeakLink> trace_share(const LinkMaps& maps, SharedWork& shared, Strength weakest,
                                  const ClaimObjects& claim) {
  // Objects are taken many at a time, so that their cache misses overlap.
  constexpr std::size_t kAtOnce = 64;
  // A huge array may refer to the same few objects throughout.
  constexpr std::size_t kMostUnclaimed = 1U << 16;
  const ObjectLinks& links = maps.runtime().links();
  LinkScanner scanner(maps);
  std::array<HeapObject, kAtOnce> objects;
  std::vector<WeakLink> weak;
  std::vector<Address> work;
  for (bool busy = false; shared.take(work, busy); busy = true) {
    while (!work.empty()) {
      const std::size_t count = std::min(kAtOnce, work.size());
      links.decode(std::span(work).last(count), objects);
      std::size_t claimed = work.size() - count;
      work.resize(claimed);
      const auto claim_the_rest = [&] {
        claimed += claim(std::span(work).subspan(claimed));
        work.resize(claimed);
      };
      for (const HeapObject& object : std::span(objects).first(count)) {
        if (object.bytes == 0) continue;
        scanner.scan(object, [&](const Link& link) {
          link.strength <= weakest ? work.push_back(link.target)
                                   : weak.push_back({link.target, link.strength});
          if (work.size() == claimed + kMostUnclaimed) [[unlikely]]
            claim_the_rest();
        });
      }
      claim_the_rest();
      shared.share_if_wanted(work);
    }
  }
  return weak;
}

}  // namespace

std::vector<WeakLink> trace_objects(const LinkMaps& maps, std::vector<Address> seeds,
                                    Strength weakest, const ClaimObjects& claim, unsigned jobs) {
  seeds.resize(claim(seeds));
  if (seeds.empty()) return {};
  SharedWork shared(std::move(seeds));
  std::vector<std::vector<WeakLink>> parts(std::max(jobs, 1U));
  parallel_for(parts.size(), jobs, [&](std::size_t index, unsigned /*worker*/) {
    try {
      parts[index] = trace_share(maps, shared, weakest, claim);
    } catch (...) {
      shared.abandon();
      throw;
    }
  });
  std::vector<WeakLink> weak;
  for (const std::vector<WeakLink>& part : parts) weak.insert(weak.end(), part.begin(), part.end());
  return weak;
}

}  // namespace vmcore
