#include "vmcore/formats/hprof.hpp"

#include <algorithm>
#include <deque>

#include "analysis/graph/object_scan.hpp"
#include "formats/hprof/metadata.hpp"
#include "formats/hprof/object_writer.hpp"
#include "formats/hprof/ordered_file.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore {
namespace hprof {
namespace {

/// How much of the heap a thread turns into entries at once: they should stay in its cache.
constexpr std::uint64_t kPartBytes = 1U << 19;

void write_metadata(Metadata& metadata, const HeapGraph* live, OrderedFile& file) {
  using namespace std::chrono;
  constexpr std::string_view kMagic = "JAVA PROFILE 1.0.2";
  metadata.head.raw(kMagic.size() + 1 + 4 + 8)
      .text(kMagic)
      .u1(0)
      .u4(kIdBytes)
      .u8(duration_cast<milliseconds>(metadata.options.taken_at.time_since_epoch()).count());
  write_classes(metadata);
  std::vector<Root> roots;
  if (live == nullptr) {
    metadata.findings.attempt("the roots", [&] {
      roots = metadata.runtime.links().roots(metadata.options.jobs, metadata.findings);
    });
  }
  write_threads_and_roots(metadata, live != nullptr ? live->roots() : roots);
  for (RecordBuffer* records :
       {&metadata.head, &metadata.loads, &metadata.frames, &metadata.traces, &metadata.segments})
    file.append(records->take());
}

/// The parts of the heap that the core holds.
std::vector<AddressRange> cut_into_windows(const Runtime& runtime) {
  std::vector<AddressRange> windows;
  const std::vector<HeapRegion>& regions = runtime.heap().regions();
  for (const Segment& segment : runtime.memory().segments()) {
    if (segment.data == nullptr || regions.empty()) continue;
    const AddressRange range{std::max(segment.range.begin, regions.front().start),
                             std::min(segment.range.end, regions.back().top)};
    for (std::uint64_t at = 0; at < range.size(); at += kPartBytes)
      windows.push_back({range.begin + at, range.begin + std::min(at + kPartBytes, range.size())});
  }
  return windows;
}

/// An array ends where the format, or the core, has no more of it.
std::uint32_t length_to_write(const Runtime& runtime, const HeapObject& array, const CopyPlan& plan,
                              const HprofOptions& options, Findings& findings) {
  std::uint32_t whole = 0;
  std::uint32_t length = 0;
  std::string reason = "the format holds no more";
  findings.attempt("an array", [&] {
    const Object object(runtime, array.address);
    whole = object.length();
    for (const AddressRange range :
         object.element_ranges(0, fitting_length(plan, whole, options.segment_bytes))) {
      const std::vector<Segment> gaps = runtime.memory().gaps(range);
      const Address end =
          gaps.empty() ? range.end : std::max(gaps.front().range.begin, range.begin);
      length += (end - range.begin) / plan.element_bytes;
      if (gaps.empty()) continue;
      reason = fmt::format("the rest is {}", describe(gaps.front().presence));
      break;
    }
  });
  if (length != whole) {
    findings.add({FindingKind::array_cut_short, Severity::inconclusive, array.address,
                  fmt::format("the {} at {} has only the first {} of its {} in the file: {}",
                              runtime.classes()[array.class_id].name, array.address,
                              with_commas(length), counted(whole, "element"), reason)});
  }
  return length;
}

void add_slices(const Runtime& runtime, const HeapObject& array, std::uint32_t length,
                const CopyPlan& plan, std::vector<ArraySlice>& slices) {
  const JavaClass& type = runtime.classes()[array.class_id];
  std::uint32_t first = 0;
  do {
    const ElementRun run = length != 0
                               ? runtime.object_reader().elements_from(array.address, type, first)
                               : ElementRun{array.address};
    const auto count =
        std::min<std::uint64_t>({kPartBytes / plan.element_bytes, length - first, run.count});
    slices.push_back({array, length, first, static_cast<std::uint32_t>(count), run.start});
    first += count;
  } while (first < length);
}

Dangling write_objects(const Runtime& runtime, const Contents& contents,
                       std::span<const CopyPlan> plans, const HprofOptions& options,
                       OrderedFile& file, Findings& findings) {
  // More threads would only queue for the file, each with its buffers.
  constexpr unsigned kMostWriters = 32;
  const std::vector<AddressRange> windows = cut_into_windows(runtime);
  std::vector<ArraySlice> slices;
  for (const HeapObject& array : contents.large_arrays) {
    const CopyPlan& plan = plans[array.class_id];
    add_slices(runtime, array, length_to_write(runtime, array, plan, options, findings), plan,
               slices);
  }

  const unsigned jobs = std::clamp(options.jobs, 1U, kMostWriters);
  std::deque<ObjectWriter> writers;
  while (writers.size() < OrderedFile::slots_for(jobs))
    writers.emplace_back(runtime, contents, plans, options, findings);
  const std::size_t parts = windows.size() + slices.size();
  ProgressBar progress(options.progress, "writing objects", parts);
  file.append(parts, jobs, [&](std::size_t index, unsigned slot) {
    progress.advance();
    return index < windows.size() ? writers[slot].write(windows[index])
                                  : writers[slot].write(slices[index - windows.size()]);
  });

  Dangling all;
  for (const ObjectWriter& writer : writers) {
    all.count += writer.dangling().count;
    std::ranges::copy(writer.dangling().holders, std::back_inserter(all.holders));
  }
  std::ranges::sort(all.holders);
  return all;
}

/// Garbage may rightly refer to what is gone. Only the graph can tell it from damage.
void judge_dangling(const Dangling& dangling, const Contents& contents, const GraphSource& graph,
                    Findings& findings) {
  if (dangling.count == 0) return;
  Finding finding{FindingKind::bad_reference, Severity::inconclusive, dangling.holders.front(),
                  fmt::format("{} to no object: the file has null there",
                              counted(dangling.count, "reference"))};
  if (!contents.has_gaps && findings.complete()) {
    findings.attempt("which objects are reachable", [&] {
      const HeapGraph& reach = graph();
      const auto live = std::ranges::find_if(dangling.holders, [&](Address holder) {
        return !reach.has_object(holder) || reach.solidity(holder) != Solidity::sweep;
      });
      if (live != dangling.holders.end()) {
        finding.address = *live;
        finding.message += fmt::format(", one in the reachable object at {}; run `verify`", *live);
      } else if (dangling.holders.size() < Limits::kSuspects) {
        finding.severity = Severity::note;
        finding.message += ", all in garbage";
      }
    });
  }
  findings.add(std::move(finding));
}

}  // namespace
}  // namespace hprof

HprofFile write_hprof(const Runtime& runtime, const GraphSource& graph,
                      const std::filesystem::path& path, const HprofOptions& options,
                      Findings& findings) {
  using namespace hprof;
  OrderedFile file(path, options.gzip);
  const HeapGraph* live = options.live ? &graph() : nullptr;
  const Contents contents = find_contents(runtime, live, options, findings);
  const std::vector<ClassShape> shapes = shape_classes(runtime, contents, findings);
  HprofFile result{.path = path, .objects = contents.objects};
  {
    Metadata metadata{runtime, options, contents, shapes, findings, result};
    write_metadata(metadata, live, file);
  }
  const Dangling dangling = write_objects(runtime, contents, plan_copies(runtime, contents, shapes),
                                          options, file, findings);
  RecordBuffer end(options.segment_bytes);
  end.begin_record(Tag::end, 0);
  file.append(end.take());
  judge_dangling(dangling, contents, graph, findings);
  result.bytes = file.commit();
  return result;
}

}  // namespace vmcore
