#include <algorithm>

#include "report/jhsdb/spelling.hpp"
#include "vmcore/report/jhsdb.hpp"

namespace vmcore::report::jhsdb {
namespace {

std::optional<std::uint64_t> number_named(const std::vector<Setting>& settings,
                                          std::string_view name) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  if (found == settings.end()) return std::nullopt;
  if (const auto* value = std::get_if<std::int64_t>(&found->value)) return *value;
  if (const auto* value = std::get_if<std::uint64_t>(&found->value)) return *value;
  const auto* truth = std::get_if<bool>(&found->value);
  return truth != nullptr ? std::optional<std::uint64_t>(*truth) : std::nullopt;
}

std::string with_megabytes(std::uint64_t bytes) {
  constexpr unsigned kMegabyteBits = 20;
  if (static_cast<std::int64_t>(bytes) < 0) return fmt::format("{} MB", bytes >> kMegabyteBits);
  return fmt::format("{} ({}MB)", bytes,
                     java_double(static_cast<double>(bytes) / (1U << kMegabyteBits)));
}

class HeapSummary {
 public:
  HeapSummary(Sheet& text, const HeapLayout& layout, const Info& info)
      : text_(text), layout_(layout), info_(info) {}

  void write_algorithm() {
    const std::map<std::string, std::string_view> threaded{{"Parallel", "Parallel GC"},
                                                           {"G1", "Garbage-First (G1) GC"},
                                                           {"ZGC", "ZGC"},
                                                           {"Shenandoah", "Shenandoah GC"}};
    if (flag("UseTLAB") != 0) text_.line("using thread-local object allocation.");
    if (const auto found = threaded.find(layout_.collector); found != threaded.end()) {
      text_.line("{} with {} thread(s)", found->second, flag("ParallelGCThreads"));
    } else if (is("Epsilon")) {
      text_.line("Epsilon (no-op) GC");
    } else {
      text_.line("{}", is("CMS") ? "Concurrent Mark-Sweep GC" : "Mark Sweep Compact GC");
    }
  }

  void write_configuration() {
    for (const std::string_view name :
         {"MinHeapFreeRatio", "MaxHeapFreeRatio", "MaxHeapSize", "NewSize", "MaxNewSize", "OldSize",
          "NewRatio", "SurvivorRatio", "MetaspaceSize", "CompressedClassSpaceSize",
          "MaxMetaspaceSize", "G1HeapRegionSize"}) {
      if (name.starts_with("G1") && !is("G1")) continue;
      if (const std::optional<std::uint64_t> value = number_named(info_.flags, name)) {
        text_.line("   {:<24} = {}", name,
                   name.ends_with("Ratio") ? fmt::to_string(*value) : with_megabytes(*value));
      }
    }
  }

  void write_usage() {
    if (is("G1")) return write_g1();
    if (is("Serial") || is("Parallel") || is("CMS")) return write_generations();
    if (!is("Epsilon")) text_.line("{} Heap:", layout_.collector);
    write_space("", layout_.total);
  }

 private:
  bool is(std::string_view collector) const { return layout_.collector == collector; }
  std::uint64_t flag(std::string_view name) const {
    return number_named(info_.flags, name).value_or(0);
  }

  static void add(GenerationUse& use, const HeapRegion& region) {
    ++use.regions;
    use.used_bytes += region.used().size() - region.free_bytes;
    use.capacity_bytes += region.end - region.start;
  }

  template <class Property>
  GenerationUse sum(Property HeapRegion::* property, Property value) const {
    GenerationUse use;
    for (const HeapRegion& region : layout_.regions) {
      if (region.*property == value) add(use, region);
    }
    return use;
  }

  void write_space(std::string_view title, const GenerationUse& use) {
    const auto used = static_cast<double>(use.used_bytes);
    if (!title.empty()) text_.line("{}", title);
    if (is("G1")) text_.line("   regions  = {}", use.regions);
    text_.line("   capacity = {}", with_megabytes(use.capacity_bytes));
    text_.line("   used     = {}", with_megabytes(use.used_bytes));
    text_.line("   free     = {}", with_megabytes(use.capacity_bytes - use.used_bytes));
    text_.line("   {}% used",
               java_double(used == 0 ? 0 : used * 100 / static_cast<double>(use.capacity_bytes)));
  }

  void write_g1() {
    GenerationUse eden = sum(&HeapRegion::kind, RegionKind::eden);
    const GenerationUse survivor = sum(&HeapRegion::kind, RegionKind::survivor);
    GenerationUse old = sum(&HeapRegion::generation, Generation::old);
    GenerationUse whole = layout_.total;
    // The free regions belong to the eden as far as G1 plans to fill it, and else to the old space.
    const std::uint64_t free = sum(&HeapRegion::kind, RegionKind::free).capacity_bytes;
    const std::uint64_t region_bytes = std::max<std::uint64_t>(flag("G1HeapRegionSize"), 1);
    const std::uint64_t planned =
        number_named(info_.counters, "sun.gc.generation.0.space.0.capacity").value_or(0);
    const std::uint64_t unused =
        std::min(free, std::max(planned - planned % region_bytes, eden.capacity_bytes) -
                           eden.capacity_bytes);
    eden.capacity_bytes += unused;
    old.capacity_bytes += free - unused;
    whole.capacity_bytes = std::max(whole.capacity_bytes, flag("MaxHeapSize"));
    whole.regions = whole.capacity_bytes / region_bytes;
    write_space("G1 Heap:", whole);
    text_.line("G1 Young Generation:");
    write_space("Eden Space:", eden);
    write_space("Survivor Space:", survivor);
    write_space("G1 Old Generation:", old);
  }

  void write_generations() {
    GenerationUse from;
    GenerationUse to;
    for (const HeapRegion& region : layout_.regions) {
      if (region.kind == RegionKind::survivor) add(from.regions == 0 ? from : to, region);
    }
    if (to.used_bytes > from.used_bytes) std::swap(from, to);
    const GenerationUse eden = sum(&HeapRegion::kind, RegionKind::eden);
    if (is("Parallel")) {
      text_.line("PS Young Generation");
    } else {
      write_space("New Generation (Eden + 1 Survivor Space):",
                  {.used_bytes = eden.used_bytes + from.used_bytes,
                   .capacity_bytes = eden.capacity_bytes + from.capacity_bytes});
    }
    write_space("Eden Space:", eden);
    write_space("From Space:", from);
    write_space("To Space:", to);
    const char* tenured = is("CMS") ? "concurrent mark-sweep generation:" : "tenured generation:";
    write_space(is("Parallel") ? "PS Old Generation" : tenured,
                sum(&HeapRegion::generation, Generation::old));
  }

  Sheet& text_;
  const HeapLayout& layout_;
  const Info& info_;
};

}  // namespace

void write_heap(Sheet& text, const HeapLayout& layout, const Info& info) {
  HeapSummary summary(text, layout, info);
  text.blank();
  summary.write_algorithm();
  text.blank();
  text.line("Heap Configuration:");
  summary.write_configuration();
  text.blank();
  text.line("Heap Usage:");
  summary.write_usage();
  text.blank();
}

}  // namespace vmcore::report::jhsdb
