#include "analysis/diagnoses/symptoms.hpp"

#include <algorithm>
#include <csignal>
#include <map>

#include "analysis/hangs/racy_reads.hpp"
#include "analysis/native/touched_pages.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore {
namespace {

constexpr std::string_view kOutOfMemoryError = "java.lang.OutOfMemoryError";

void note_refusal(const Object& error, Symptoms& symptoms) {
  constexpr std::size_t kCharacters = 200;
  const std::optional<Object> text = error.follow("detailMessage");
  if (!text) return;
  const std::string message = StringReader(error.runtime()).text(*text, kCharacters);
  symptoms.was_refused_a_thread |= message.starts_with("unable to create");
  symptoms.was_refused_direct_memory |= message.find("irect buffer memory") != std::string::npos;
}

std::optional<LoaderGroup> find_largest_loader_group(const Runtime& runtime) {
  std::unordered_map<Address, std::uint64_t> classes;
  for (const JavaClass& each : runtime.classes()) {
    if (each.loaded && each.loader) ++classes[each.loader];
  }
  std::map<ClassId, LoaderGroup> groups;
  for (const auto& [loader, count] : classes) {
    const JavaClass& type = Object(runtime, loader).java_class();
    LoaderGroup& group = groups.try_emplace(type.id, LoaderGroup{&type}).first->second;
    ++group.loaders;
    group.classes += count;
  }
  const auto largest =
      std::ranges::max_element(groups, {}, [](const auto& each) { return each.second.classes; });
  return largest != groups.end() ? std::optional(largest->second) : std::nullopt;
}

}  // namespace

const Gauge* Symptoms::gauge(MemoryPool pool) const {
  const auto found = std::ranges::find(gauges, pool, &Gauge::pool);
  return found != gauges.end() ? &*found : nullptr;
}

void add_pending_operation(const Runtime& runtime, Summary& summary) {
  if (!runtime.has(Part::vitals)) return;
  const std::optional<Crash>& crash = summary.scene.crash;
  const bool was_signalled = crash && crash->kind == CrashKind::signal && crash->signal &&
                             crash->signal->number == SIGILL && crash->signal->code <= 0;
  // JDK 8 gives up with a fatal error instead.
  const bool gave_up = crash && crash->message.find("Safepoint sync time") != std::string::npos;
  if (!summary.was_running() && !was_signalled && !gave_up) return;
  std::optional<PendingOperation>& operation = summary.symptoms.pending_operation;
  operation = runtime.vitals().pending_operation(was_signalled ? crash->os_thread : nullptr);
  if (operation && gave_up) operation->has_timed_out = true;
}

void add_native_memory(const Runtime& runtime, unsigned jobs, Summary& summary) {
  constexpr std::uint64_t kLargeBytes = 256U << 20;
  const std::optional<Crash>& crash = summary.scene.crash;
  const bool has_run_out = crash && crash->kind == CrashKind::out_of_memory &&
                           !crash->message.starts_with(kJavaOutOfMemory);
  const std::uint64_t dwarfing =
      std::max(kLargeBytes, summary.histogram ? 2 * summary.histogram->total.bytes : UINT64_MAX);
  if (!has_run_out && !summary.was_running()) return;
  // What is wrong with malloc's own records is for `native` and `verify` to say.
  Findings left_to_others;
  const auto is_in_heap = [&](Address address) { return runtime.gc().is_in_heap(address); };
  if (!has_run_out && estimate_anonymous_bytes(runtime.process(), is_in_heap) < dwarfing / 4 * 3)
    return;
  NativeMemory native =
      account_native_memory(runtime.process(), &runtime, nullptr, jobs, left_to_others);
  for (UnreferencedBlocks& each : native.unreferenced) each.text.clear();
  if (has_run_out || bytes_outside_the_vm(native) >= dwarfing)
    summary.symptoms.native_memory = std::move(native);
}

bool may_show_symptoms(const JavaClass& java_class) {
  return java_class.name == kOutOfMemoryError || is_pool_class(java_class);
}

void add_heap_symptoms(const Runtime& runtime, std::span<const HeapObject> objects,
                       Summary& summary, Findings& findings) {
  Symptoms& symptoms = summary.symptoms;
  std::vector<Address> pools;
  for (const HeapObject& object : objects) {
    if (runtime.classes()[object.class_id].name != kOutOfMemoryError) {
      pools.push_back(object.address);
      continue;
    }
    attempt_racy_read(findings, "an OutOfMemoryError",
                      [&] { note_refusal(Object(runtime, object.address), symptoms); });
  }
  symptoms.starved_pools = find_starved_pools(runtime, pools, summary.all_threads(), findings);
  Findings costs_only_the_culprit;
  costs_only_the_culprit.attempt(
      "the loaders", [&] { symptoms.largest_loader_group = find_largest_loader_group(runtime); });
}

}  // namespace vmcore
