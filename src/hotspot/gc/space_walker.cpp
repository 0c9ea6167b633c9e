#include "hotspot/gc/space_walker.hpp"

#include <algorithm>

#include "hotspot/gc/fast_scan.hpp"
#include "hotspot/gc/references.hpp"
#include "hotspot/gc/region_marks.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {

SpaceWalker::SpaceWalker(const Vm& vm, const HeapPlan& plan, const Space& space, Findings& findings,
                         Deliver deliver)
    : vm_(vm),
      plan_(plan),
      space_(space),
      objects_(vm.objects()),
      pause_(vm.pause()),
      findings_(findings),
      deliver_(std::move(deliver)) {}

Address SpaceWalker::walk(AddressRange range) {
  Address cursor = range.begin;
  if (space_.packing == Packing::humongous) {
    cursor = walk_humongous();
  } else {
    if (cursor < space_.marked_until)
      cursor = walk_marked(cursor, std::min(range.end, space_.marked_until));
    auto buffer = std::ranges::lower_bound(plan_.buffers, cursor, {}, &AllocationBuffer::top);
    for (; cursor < range.end; ++buffer) {
      if (buffer == plan_.buffers.end() || buffer->top >= space_.top) {
        cursor = walk_linear(cursor, range.end, space_.top, nullptr);
        break;
      }
      cursor = walk_linear(cursor, std::min(range.end, buffer->top), buffer->top, &*buffer);
      if (cursor >= buffer->top) cursor = std::max(cursor, std::min(buffer->end, space_.top));
    }
  }
  flush();
  return cursor;
}

Address SpaceWalker::walk_humongous() {
  if (space_.start < space_.marked_until) {
    bool is_dead = false;
    findings_.attempt("G1's mark bitmap", [&] {
      is_dead = !RegionMarks(vm_.memory(), *plan_.bitmap, space_).is_marked(space_.start);
    });
    if (is_dead) return space_.top;
  }
  const Space* last = &space_;
  while (last != &plan_.spaces.back() && last[1].kind == "humongous_continued" &&
         last[1].start == last->end) {
    ++last;
  }
  // Only padding follows the object, and it does not reach back before the last region.
  const DecodedObject object = objects_.decode(space_.start);
  if (!object || space_.start + object.bytes <= last->start || !step(space_.start, last->top)) {
    report_skip({space_.start, last->top}, object.class_key == 0);
  }
  return space_.top;
}

Address SpaceWalker::walk_marked(Address cursor, Address stop) {
  std::optional<RegionMarks> marks;
  if (!findings_.attempt("G1's mark bitmap",
                         [&] { marks.emplace(vm_.memory(), *plan_.bitmap, space_); })) {
    return cursor;
  }
  while ((cursor = marks->next_marked(cursor)) < stop) {
    // Scanning runs on into dead objects, so keep only the leading ones that are marked.
    if (count_ == batch_.size()) flush();
    const std::size_t first = count_;
    const Address marked_end = marks->end_of_dense_run(cursor, stop);
    Address next = scan(cursor, marked_end);
    const auto dead =
        std::find_if(batch_.begin() + first, batch_.begin() + count_,
                     [&](const HeapObject& object) { return !marks->is_marked(object.address); });
    if (dead != batch_.begin() + count_) next = dead->address;
    count_ = dead - batch_.begin();
    if (next == cursor) next = step(cursor, space_.marked_until);
    if (!next) {
      next = marks->next_marked(cursor + objects_.format().alignment);
      report_skip({cursor, next}, false);
    }
    cursor = next;
  }
  return cursor;
}

Address SpaceWalker::walk_linear(Address cursor, Address stop, Address bound,
                                 const AllocationBuffer* buffer) {
  while (cursor < stop) {
    if (count_ == batch_.size()) flush();
    Address next = scan(cursor, stop);
    if (next == cursor) next = step(cursor, bound);
    if (!next) {
      next = resume_after(cursor, stop, bound);
      // An allocation moves the top first and writes the header last.
      const bool in_buffer = buffer != nullptr && buffer->start <= cursor;
      const bool is_last = next == bound || (buffer != nullptr && next == buffer->start);
      report_skip({cursor, next}, is_last && (!in_buffer || buffer->owner_is_running));
    }
    cursor = next;
  }
  return cursor;
}

Address SpaceWalker::scan(Address cursor, Address stop) {
  // Forwarded objects and free chunks show only in the mark word, which the hot loop ignores.
  if (pause_ != Pause::none || space_.packing == Packing::free_list) return cursor;
  const Bytes bytes = vm_.memory().view(cursor);
  if (bytes.size() <= ScanWindow::kMargin) return cursor;
  const ScanWindow window{
      cursor, bytes.data(),
      std::min({stop - cursor, bytes.size() - ScanWindow::kMargin, ScanWindow::kLargest})};
  const ScanResult found = scan_objects(objects_, window, std::span(batch_).subspan(count_));
  count_ += found.objects;
  return cursor + found.bytes;
}

Address SpaceWalker::step(Address cursor, Address bound) {
  if (const std::uint64_t free = free_chunk_bytes(cursor); free != 0) {
    return free <= bound - cursor ? cursor + free : Address();
  }
  DecodedObject object = objects_.decode(cursor);
  bool was_copied = false;
  // In a full collection the mark holds an address that the object has not reached yet.
  if (const Address copy = forwardee(object.mark);
      pause_ != Pause::none && pause_ != Pause::full && copy != cursor && vm_.is_in_heap(copy)) {
    // The forwarding pointer may have replaced the class, and the collector borrows the length.
    const DecodedObject copied = objects_.decode(copy);
    was_copied = copied && !forwardee(copied.mark) &&
                 (copied.java_class == object.java_class ||
                  objects_.format().class_pointer == ClassPointer::in_mark);
    if (was_copied) object = copied;
  }
  const std::uint64_t block = space_.packing == Packing::free_list
                                  ? std::max(object.bytes, plan_.smallest_block)
                                  : object.bytes;
  if (!object || block > bound - cursor) return {};
  if (!was_copied) add({cursor, object.bytes, object.java_class->id});
  return cursor + block;
}

std::uint64_t SpaceWalker::free_chunk_bytes(Address cursor) const {
  constexpr std::uint64_t kFreeMarkMask = 0x87;
  constexpr std::uint64_t kFreeMark = 0x81;
  if (space_.packing != Packing::free_list) return 0;
  const auto words = vm_.memory().try_read<std::array<std::uint64_t, 2>>(cursor);
  if (!words) return 0;
  const auto [first, second] = *words;
  if (vm_.references().width() == 4)
    return (first & kFreeMarkMask) == kFreeMark ? (first >> 8) * kWord : 0;
  return (second & 1) != 0 ? first * kWord : 0;
}

Address SpaceWalker::resume_after(Address damage, Address stop, Address bound) const {
  constexpr unsigned kConvincingChain = 3;
  const ObjectFinder finder(vm_.memory(), objects_);
  // Free chunks break up the chains, so there one object must do.
  return finder.find({damage + objects_.format().alignment, stop}, bound,
                     space_.packing == Packing::free_list ? 1 : kConvincingChain);
}

void SpaceWalker::report_skip(AddressRange skipped, bool may_be_half_built) {
  skipped_ += skipped.size();
  const DecodedObject object = objects_.decode(skipped.begin);
  Finding finding{object.java_class != nullptr ? "bad_size" : "bad_class_pointer",
                  Severity::inconclusive, skipped.begin};
  std::string_view excuse;
  const auto is_running = [](const ThreadRecord& thread) { return thread.in_java || thread.in_vm; };
  if (object.defect == Defect::missing_memory) {
    finding.kind = "missing_memory";
  } else if (pause_ != Pause::none) {
    finding.kind = "gc_in_progress";
    excuse = ", as can happen during a collection";
  } else if (may_be_half_built && std::ranges::any_of(vm_.thread_list(), is_running)) {
    finding.kind = "half_built_object";
    excuse = ", as can happen while a thread is allocating it";
  } else if (plan_.may_hold_unparsable_garbage && space_.generation == "old") {
    finding.kind = "unparsable_garbage";
    excuse = ", as can happen when a dead object's class was unloaded";
  } else {
    finding.severity = Severity::corrupt;
  }
  finding.message =
      fmt::format("{}{}; skipped {} up to {}", objects_.describe_defect(skipped.begin, object),
                  excuse, counted(skipped.size(), "byte"), skipped.end);
  findings_.add(std::move(finding));
}

void SpaceWalker::add(const HeapObject& object) {
  if (count_ == batch_.size()) flush();
  batch_[count_++] = object;
}

void SpaceWalker::flush() {
  if (count_ != 0) deliver_(std::span(batch_).first(count_));
  count_ = 0;
}

}  // namespace vmcore::hotspot
