#include "vmcore/analysis/segments.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "analysis/graph/object_scan.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore {
namespace {

/// The regions, with neighbours joined, since an object or a free run may span them.
std::vector<AddressRange> joined_regions(const Runtime& runtime) {
  std::vector<AddressRange> spans;
  for (const HeapRegion& region : runtime.heap().regions()) {
    // A damaged end must not pass for terabytes of free space.
    const bool is_mapped = runtime.memory().presence(region.end - 1) != Presence::unmapped;
    const AddressRange range{region.start, is_mapped ? region.end : region.top};
    if (range.empty()) continue;
    if (!spans.empty() && spans.back().end >= range.begin) {
      spans.back().end = std::max(spans.back().end, range.end);
    } else {
      spans.push_back(range);
    }
  }
  return spans;
}

std::vector<ElementKind> element_kinds(const ClassTable& classes) {
  std::vector<ElementKind> kinds(classes.size(), ElementKind::object);
  for (const JavaClass& each : classes) {
    if (!each.is_array) continue;
    kinds[each.id] = static_cast<ElementKind>(static_cast<int>(ElementKind::array_1) +
                                              std::countr_zero(each.element_bytes));
  }
  if (const JavaClass* mirrors = classes.boot_class("java.lang.Class"))
    kinds[mirrors->id] = ElementKind::class_object;
  return kinds;
}

/// Takes the objects in address order, and accounts for the space between them.
class Surveyor {
 public:
  Surveyor(const HeapGraph& graph, std::uint64_t most_cells, const ElementVisitor& visit)
      : spans_(joined_regions(graph.runtime())), skipped_(graph.coverage().skipped), visit_(visit) {
    constexpr std::uint64_t kSmallestCell = 1024;
    for (const AddressRange span : spans_) result_.capacity_bytes += span.size();
    result_.cell_bytes = std::bit_ceil(
        std::max(kSmallestCell, (result_.capacity_bytes + most_cells - 1) / most_cells));
    if (!spans_.empty()) cursor_ = result_.base = spans_.front().begin;
    if (graph.runtime().heap().is_traced()) traced_ = graph.runtime().heap().regions();
  }

  /// `count` is zero for a part of an array that lies elsewhere.
  void add_object(const HeapObject& object, Solidity solidity, ElementKind kind,
                  std::uint64_t count) {
    // Nearly every object follows another within a cell.
    if (object.address == cursor_ && object.bytes - 1 < quick_bytes_) [[likely]] {
      for (SegmentTally* tally : {&result_.by_solidity[static_cast<std::size_t>(solidity)],
                                  &result_.by_kind[static_cast<std::size_t>(kind)]}) {
        tally->objects += count;
        tally->bytes += object.bytes;
      }
      result_.map.back().bytes[static_cast<std::size_t>(solidity)] += object.bytes;
      cursor_ += object.bytes;
      left_in_cell_ -= object.bytes;
      quick_bytes_ -= object.bytes;
      return;
    }
    if (object.address != cursor_) fill_up_to(object.address);
    if (object.address != cursor_ || span_ == spans_.size() || object.bytes == 0) return;
    const std::uint64_t bytes = std::min(object.bytes, spans_[span_].end - cursor_);
    add_element({{cursor_, cursor_ + bytes}, solidity, kind}, count);
  }

  void deliver() {
    if (visit_) visit_(elements_);
    elements_.clear();
  }

  HeapSegments finish() {
    fill_up_to(Address(UINT64_MAX));
    deliver();
    return std::move(result_);
  }

 private:
  void fill_up_to(Address goal) {
    while (span_ < spans_.size() && cursor_ < goal) {
      while (!skipped_.empty() && skipped_.front().end <= cursor_) skipped_ = skipped_.subspan(1);
      const Address stop = std::min(goal, spans_[span_].end);
      const AddressRange next = skipped_.empty() ? AddressRange{stop, stop} : skipped_.front();
      if (next.begin <= cursor_) {
        add_unreadable({cursor_, std::min(stop, next.end)});
      } else {
        add_gap(std::min(stop, next.begin));
      }
    }
  }

  /// What a trace passes over in the used part of a region is garbage.
  void add_gap(Address stop) {
    while (!traced_.empty() && (traced_.front().top <= cursor_ || traced_.front().used().empty()))
      traced_ = traced_.subspan(1);
    const AddressRange used = traced_.empty() ? AddressRange{stop, stop} : traced_.front().used();
    if (cursor_ < used.begin) return add_free({cursor_, std::min(stop, used.begin)});
    add_element({{cursor_, std::min(stop, used.end)}, Solidity::sweep, ElementKind::unknown}, 0);
  }

  void add_free(AddressRange range) {
    ++result_.free_runs;
    result_.largest_free_bytes = std::max(result_.largest_free_bytes, range.size());
    add_element({range}, 0);
  }

  void add_unreadable(AddressRange range) {
    result_.unreadable.push_back(range);
    result_.unreadable_bytes += range.size();
    advance(range.end, [](MapCell& cell) -> std::uint64_t& { return cell.unreadable_bytes; });
  }

  void add_element(const HeapElement& element, std::uint64_t objects) {
    const auto count = [&](SegmentTally& tally) {
      tally.objects += objects;
      tally.bytes += element.range.size();
    };
    count(result_.by_solidity[static_cast<std::size_t>(element.solidity)]);
    if (element.solidity != Solidity::free)
      count(result_.by_kind[static_cast<std::size_t>(element.kind)]);
    if (visit_) elements_.push_back(element);
    advance(element.range.end, [&](MapCell& cell) -> std::uint64_t& {
      return cell.bytes[static_cast<std::size_t>(element.solidity)];
    });
  }

  template <class Counter>
  void advance(Address end, const Counter& counter_in) {
    while (cursor_ < end) {
      if (left_in_cell_ == 0) {
        result_.map.push_back({cursor_});
        left_in_cell_ = result_.cell_bytes;
      }
      const std::uint64_t step = std::min(end - cursor_, left_in_cell_);
      counter_in(result_.map.back()) += step;
      left_in_cell_ -= step;
      cursor_ += step;
    }
    const std::uint64_t left_in_span = spans_[span_].end - cursor_;
    quick_bytes_ = visit_ || left_in_span == 0 ? 0 : std::min(left_in_cell_, left_in_span - 1);
    if (left_in_span != 0) return;
    ++span_;
    if (span_ < spans_.size()) cursor_ = spans_[span_].begin;
  }

  std::vector<AddressRange> spans_;
  std::span<const AddressRange> skipped_;
  std::span<const HeapRegion> traced_;  // empty if the heap was walked
  const ElementVisitor& visit_;
  std::size_t span_ = 0;
  Address cursor_;
  std::uint64_t left_in_cell_ = 0;
  std::uint64_t quick_bytes_ = 0;  // how far the cursor can move with nothing to do but count
  std::vector<HeapElement> elements_;
  HeapSegments result_;
};

/// The arrays whose elements lie apart from their headers.
class SplitArrays {
 public:
  SplitArrays(const HeapGraph& graph, std::span<const ElementKind> kinds) {
    const Runtime& runtime = graph.runtime();
    if (!runtime.object_reader().reference_format().splits_arrays) return;
    std::mutex mutex;
    scan_objects(graph, "finding split arrays", [&](const ObjectBatch& batch) {
      for (const HeapObject& each : batch.objects) {
        if (each.bytes < kFewestBytes) continue;
        const ObjectHeader header = runtime.object_reader().read_header(each.address);
        if (header.outside_bytes == 0) continue;
        const Solidity solidity = graph.solidity(each.address);
        const std::scoped_lock lock(mutex);
        outside_bytes_[each.address] = header.outside_bytes;
        for (const AddressRange range :
             Object(runtime, each.address).element_ranges(0, header.length))
          parts_.emplace(range.begin, HeapElement{range, solidity, kinds[each.class_id]});
      }
    });
  }

  /// Adds the parts before `object`, and leaves it only the size that it has in its own place.
  void go_up_to(HeapObject& object, Surveyor& surveyor) {
    for (; !parts_.empty() && parts_.begin()->first < object.address;
         parts_.erase(parts_.begin())) {
      const HeapElement& part = parts_.begin()->second;
      surveyor.add_object({part.range.begin, align_up(part.range.size(), kWord)}, part.solidity,
                          part.kind, 0);
    }
    if (object.bytes >= kFewestBytes && outside_bytes_.contains(object.address))
      object.bytes -= outside_bytes_[object.address];
  }

 private:
  static constexpr std::uint64_t kFewestBytes = 256;

  std::map<Address, HeapElement> parts_;
  std::unordered_map<Address, std::uint64_t> outside_bytes_;
};

}  // namespace

double HeapSegments::fragmentation() const {
  const std::uint64_t free = of(Solidity::free).bytes;
  return free == 0 ? 0 : static_cast<double>(free - largest_free_bytes) / static_cast<double>(free);
}

HeapSegments heap_segments(const HeapGraph& graph, std::uint64_t most_cells,
                           const ElementVisitor& visit) {
  constexpr std::uint64_t kBatch = 4096;
  const ObjectIndex& index = graph.index();
  const std::vector<ElementKind> kinds = element_kinds(graph.runtime().classes());
  Surveyor surveyor(graph, std::max<std::uint64_t>(most_cells, 1), visit);
  graph.solidities({}, {});  // traces now, so that its progress bar comes before this one
  SplitArrays split(graph, kinds);
  ProgressBar progress(graph.options().progress, "mapping the heap", index.size());
  std::vector<Address> addresses;
  std::vector<HeapObject> objects;
  std::vector<Solidity> solidities;
  for (std::uint64_t first = 0; first < index.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, index.size() - first);
    addresses.resize(count);
    objects.resize(count);
    solidities.resize(count);
    index.addresses(first, addresses);
    graph.runtime().links().decode(addresses, objects);
    graph.solidities(objects, solidities);
    for (std::size_t i = 0; i < count; ++i) {
      split.go_up_to(objects[i], surveyor);
      surveyor.add_object(objects[i], solidities[i], kinds[objects[i].class_id], 1);
    }
    surveyor.deliver();
    progress.advance(count);
  }
  HeapObject end{Address(UINT64_MAX)};
  split.go_up_to(end, surveyor);
  graph.options().log("mapped the heap");
  return surveyor.finish();
}

}  // namespace vmcore
