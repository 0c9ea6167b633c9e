#include "hotspot/gc/walk/fast_scan.hpp"

#include <algorithm>
#include <array>

#include "base/prefetch.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kPrefetchDistance = 6144;

/// Reads headers of one format, with everything it needs in registers.
template <ClassPointer kFormat>
class Scanner {
 public:
  Scanner(const ObjectDecoder& objects, const ScanWindow& window)
      : table_(objects.sizes().view()),
        slack_(objects.format().alignment - 1),
        mark_shift_(objects.format().mark_class_shift),
        window_(window) {}

  ScanResult linear(std::span<HeapObject> out) const {
    ScanResult done;
    while (out.size() - done.objects >= 2 * kLaneObjects &&
           window_.size - done.bytes > 2 * kLaneBytes) {
      if (!two_lanes(out.data(), done)) break;
    }
    if (done.objects == 0 || out.size() - done.objects >= 2 * kLaneObjects) {
      const std::size_t most = std::min(out.size(), done.objects + kLaneObjects);
      while (done.objects != most && advance(done.bytes, window_.size, out[done.objects]))
        ++done.objects;
    }
    return done;
  }

  /// The marks give each address, so these loads do not wait for one another.
  [[gnu::noinline]] ScanResult marked(const RegionMarks& marks, std::span<HeapObject> out) const {
    std::array<std::uint64_t, 256> listed;
    const std::size_t room = std::min(listed.size(), out.size() - 1 + RegionMarks::kListRoom);
    const std::size_t count =
        std::min(marks.list_after(window_.start, std::span(listed).first(room)), out.size());
    const Scanner self = *this;  // a copy, which no store to `out` can change
    HeapObject* found = out.data();
    std::uint64_t at = 0;
    for (const std::uint64_t following : std::span(listed).first(count)) {
      if (at >= self.window_.size) break;
      const SizeTable::Rule& rule = self.rule_at(at);
      const std::uint64_t bytes = self.bytes_at(at, rule);
      if (bytes != following - at || bytes >= kLargeObjectBytes) [[unlikely]] {
        // What follows an array may be a dead object, or the rest of the array.
        if (bytes >= std::min(following - at, kLargeObjectBytes) || rule.element_bytes != 0) break;
      }
      self.note(at, bytes, rule, *found++);
      at = following;
    }
    return {static_cast<std::size_t>(found - out.data()), at};
  }

 private:
  static constexpr std::uint64_t kLaneBytes = 2048;
  static constexpr std::size_t kLaneObjects = kLaneBytes / kWord + 8;

  const SizeTable::Rule& rule_at(std::uint64_t at) const {
    return table_.find(HeaderFormat::class_key(kFormat, mark_shift_, window_.bytes + at));
  }

  /// No branch on arrays: an instance has elements of zero bytes.
  std::uint64_t bytes_at(std::uint64_t at, const SizeTable::Rule& rule) const {
    const std::uint64_t length =
        load<std::uint32_t>(window_.bytes + at + HeaderFormat::length_offset(kFormat));
    return (rule.fixed_bytes + slack_ + length * rule.element_bytes) & ~slack_;
  }

  void note(std::uint64_t at, std::uint64_t bytes, const SizeTable::Rule& rule,
            HeapObject& found) const {
    load_early(window_.bytes + at + kPrefetchDistance);
    found = {window_.start + at, bytes, rule.class_id};
  }

  /// Steps over the object at `at`, unless it needs care or does not end by `end`.
  bool advance(std::uint64_t& at, std::uint64_t end, HeapObject& found) const {
    const SizeTable::Rule& rule = rule_at(at);
    const std::uint64_t bytes = bytes_at(at, rule);
    if (bytes > std::min(end - at, kLargeObjectBytes - 1)) return false;
    note(at, bytes, rule, found);
    at += bytes;
    return true;
  }

  /// Each object's address waits for the size of the one before, which leaves the CPU idle. So
  /// this guesses where an object starts further on, and walks from both places at once. The
  /// second lane counts only if the first arrives exactly there.
  bool two_lanes(HeapObject* out, ScanResult& done) const {
    constexpr std::uint64_t kGuessWithin = 64;
    std::uint64_t seam = done.bytes + kLaneBytes;
    while (rule_at(seam).key == 0) {
      seam += slack_ + 1;
      if (seam > done.bytes + kLaneBytes + kGuessWithin) return false;
    }
    std::array<HeapObject, kLaneObjects> ahead;
    HeapObject* first = out + done.objects;
    HeapObject* second = ahead.data();
    std::uint64_t at = done.bytes;
    std::uint64_t ahead_at = seam;
    // Both lanes step together, so the second never holds more objects than the first.
    while (advance(at, seam, *first)) {
      ++first;
      if (!advance(ahead_at, window_.size, *second)) break;
      ++second;
    }
    while (advance(at, seam, *first)) ++first;
    const bool met = at == seam;
    if (met) first = std::copy(ahead.data(), second, first);
    done = {static_cast<std::size_t>(first - out), met ? ahead_at : at};
    return met;
  }

  SizeTable::View table_;
  std::uint64_t slack_;
  unsigned mark_shift_;
  ScanWindow window_;
};

template <ClassPointer kFormat>
ScanResult scan(const ObjectDecoder& objects, const ScanWindow& window, const RegionMarks* marks,
                std::span<HeapObject> out) {
  const Scanner<kFormat> scanner(objects, window);
  return marks != nullptr ? scanner.marked(*marks, out) : scanner.linear(out);
}

}  // namespace

ScanResult scan_objects(const ObjectDecoder& objects, const ScanWindow& window,
                        const RegionMarks* marks, std::span<HeapObject> out) {
  switch (objects.format().class_pointer) {
    case ClassPointer::narrow:
      return scan<ClassPointer::narrow>(objects, window, marks, out);
    case ClassPointer::wide:
      return scan<ClassPointer::wide>(objects, window, marks, out);
    case ClassPointer::in_mark:
      break;
  }
  return scan<ClassPointer::in_mark>(objects, window, marks, out);
}

}  // namespace vmcore::hotspot
