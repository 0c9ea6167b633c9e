#include "hotspot/gc/pause/adjusted_roots.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "hotspot/classes/class_slots.hpp"
#include "hotspot/roots/root_sets.hpp"
#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {
namespace {

struct Votes {
  std::uint64_t for_old = 0;
  std::uint64_t for_new = 0;

  void count(const Readings& readings) {
    for_old += readings.is_only_old() ? 1 : 0;
    for_new += readings.is_only_new() ? 1 : 0;
  }
  bool is_empty() const { return for_old + for_new == 0; }
  bool is_split() const { return for_old != 0 && for_new != 0; }
};

}  // namespace

StoredRoots::StoredRoots(const Vm& stored, SlotReadings& readings) {
  // A mirror names its class, which settles it.
  const TypeId mirrors = readings.types().id_of("java.lang.Class");
  for (const JavaClass& each : stored.classes()) {
    if (!each.mirror) continue;
    Readings found = readings.of(each.mirror, mirrors);
    for (Address* object : {&found.as_old, &found.as_new}) {
      const JavaClass* mirrored = nullptr;
      Findings().attempt("a mirror", [&] { mirrored = stored.class_of_mirror(*object); });
      if (mirrored != &each && found.is_ambiguous()) *object = Address();
    }
    entries_.push_back({each.mirror, found, "classes", true});
  }
  const TypeId arrays = readings.types().id_of("[Ljava.lang.Object;");
  const ClassSlots slots(stored);
  for (const JavaClass& each : stored.classes()) {
    Findings().attempt("the resolved references of a class", [&] {
      const Address slot = slots.resolved_references_slot(each);
      if (const Address array = slot ? stored.references().in_root_slot(slot) : Address())
        entries_.push_back({array, readings.of(array, arrays), "classes", true, slot});
    });
  }
  const TypeId loaders = readings.types().id_of("java.lang.ClassLoader");
  for (const Address loader : stored.classes().loaders()) {
    if (loader) entries_.push_back({loader, readings.of(loader, loaders), "classes", true});
  }
  const TypeId threads = readings.types().id_of("java.lang.Thread");
  // Read apart, since a thread whose object is misread may give no roots at all.
  const RootField thread_object(stored.capability("threads"), "JavaThread::_threadObj");
  std::set<Address> thread_objects;
  for (const ThreadRecord& record : stored.thread_list()) {
    Findings().attempt("a thread's object", [&] {
      const Address object = thread_object.read(stored, record.thread);
      if (!object) return;
      thread_objects.insert(object);
      entries_.push_back({object, readings.of(object, threads), "threads", true,
                          thread_object.slot(record.thread)});
    });
  }
  Findings misread_objects;
  for (const Root& root : roots_outside_heap(stored, {}, misread_objects)) {
    if (root.kind == RootKind::system_class || stored.is_in_heap(root.slot) ||
        thread_objects.contains(root.object))
      continue;
    entries_.push_back({root.object, readings.of(root.object, TypeRules::kAnyObject),
                        root.thread ? fmt::format("{}", root.thread) : root.owner,
                        !root.conservative, root.thread ? Address() : root.slot});
  }
}

std::vector<Address> StoredRoots::possible_objects() const {
  std::vector<Address> objects;
  for (const Entry& each : entries_)
    objects.insert(objects.end(), {each.readings.as_old, each.readings.as_new});
  std::ranges::sort(objects);
  return objects;
}

AdjustedRoots StoredRoots::decide(bool are_probably_new) const {
  Votes all;
  std::map<std::string_view, Votes> by_group;
  for (const Entry& each : entries_) {
    if (!each.is_exact) continue;
    all.count(each.readings);
    by_group[each.group].count(each.readings);
  }
  AdjustedRoots result{all.is_empty() ? are_probably_new : all.for_new > all.for_old};
  if (!all.is_split()) return result;
  for (const Entry& each : entries_) {
    const Votes own = by_group[each.group];
    bool is_new = each.readings.is_only_new();
    if (each.readings.is_ambiguous()) {
      is_new = own.is_empty() ? result.are_new : own.for_new > own.for_old;
      if (each.is_exact && (own.is_empty() || own.is_split())) ++result.doubtful;
    }
    const Address object = is_new ? each.readings.as_new : each.readings.as_old;
    // One pointer may be an old address in one root, and a new one in another.
    const auto [known, is_first] = result.objects.emplace(each.pointer, object);
    if (is_first || !each.is_exact || known->second == object) continue;
    if (each.slot && object) {
      result.by_slot.emplace(each.slot, object);
    } else {
      ++result.doubtful;
    }
  }
  return result;
}

}  // namespace vmcore::hotspot
