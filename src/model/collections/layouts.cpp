#include "model/collections/layouts.hpp"

#include <algorithm>
#include <array>

namespace vmcore::collections {
namespace {

using Layout = Collection::Layout;
using Part = Collection::Part;
using enum CollectionKind;

std::uint64_t size_field(const Store& store) {
  return store.count("size");
}

std::uint64_t count_field(const Store& store) {
  return store.count("count");
}

std::uint64_t copies_field(const Store& store) {
  return store.count("n");
}

std::uint64_t atomic_count(const Store& store) {
  const std::optional<Object> counter = store.follow("count");
  if (!counter) return 0;
  const std::int64_t count = counter->field("value").integer();
  if (count < 0) store.fail(fmt::format("has {} for its count", count));
  return count;
}

/// Threads that contend for a ConcurrentHashMap's count each add to a cell of their own.
std::uint64_t striped_count(const Store& store) {
  std::uint64_t sum = store.field("baseCount").bits;
  const std::optional<Object> cells = store.array("counterCells");
  for (std::uint32_t i = 0; i < length_of(cells); ++i) {
    const std::optional<Object> cell = Object::at(store.runtime(), cells->element(i).address());
    if (cell) sum += cell->field("value").bits;
  }
  // A removal can be counted before the insertion that it undoes.
  return std::max<std::int64_t>(static_cast<std::int64_t>(sum), 0);
}

Run whole_array(const Store& store, std::string_view field) {
  const std::optional<Object> array = store.array(field);
  return {array, 0, length_of(array)};
}

Run sized_array(const Store& store, std::string_view field) {
  return {store.array(field), 0, store.count("size")};
}

Run vector_array(const Store& store, std::string_view field) {
  return {store.array(field), 0, store.count("elementCount")};
}

Run counted_ring(const Store& store, std::string_view field) {
  return {store.array(field), store.count("takeIndex"), store.count("count")};
}

Run deque_ring(const Store& store, std::string_view field) {
  const std::optional<Object> array = store.array(field);
  const std::uint64_t head = store.count("head");
  const std::uint64_t tail = store.count("tail");
  return {array, head, tail >= head ? tail - head : tail + length_of(array) - head};
}

constexpr Layout in_run(std::string_view name, CollectionKind kind, std::string_view field,
                        decltype(Layout::run) run) {
  return {.name = name, .kind = kind, .field = field, .run = run};
}

constexpr Layout walked(std::string_view name, CollectionKind kind, std::string_view field,
                        decltype(Layout::items) items, decltype(Layout::size) size = nullptr) {
  return {.name = name, .kind = kind, .field = field, .items = items, .size = size};
}

constexpr Layout wrapper(std::string_view name, CollectionKind kind, std::string_view field,
                         Part part = Part::whole) {
  return {.name = name, .kind = kind, .field = field, .part = part};
}

constexpr std::array kLayouts{
    in_run("ArrayList", list, "elementData", sized_array),
    in_run("Vector", list, "elementData", vector_array),
    in_run("Arrays$ArrayList", list, "a", whole_array),
    in_run("ImmutableCollections$ListN", list, "elements", whole_array),
    in_run("concurrent.CopyOnWriteArrayList", list, "array", whole_array),
    walked("LinkedList", list, "first", linked_elements, size_field),
    walked("ImmutableCollections$List12", list, "e0", one_or_two_elements),
    walked("ImmutableCollections$List0", list, "", no_items),
    walked("ImmutableCollections$List1", list, "e0", one_or_two_elements),
    walked("ImmutableCollections$List2", list, "e0", one_or_two_elements),
    walked("Collections$EmptyList", list, "", no_items),
    walked("Collections$SingletonList", list, "element", single_element),
    walked("Collections$CopiesList", list, "element", copied_elements, copies_field),

    in_run("ArrayDeque", queue, "elements", deque_ring),
    in_run("PriorityQueue", queue, "queue", sized_array),
    in_run("concurrent.ArrayBlockingQueue", queue, "items", counted_ring),
    in_run("concurrent.PriorityBlockingQueue", queue, "queue", sized_array),
    in_run("concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", queue, "queue", sized_array),
    walked("concurrent.LinkedBlockingQueue", queue, "head", queued_elements, atomic_count),
    walked("concurrent.LinkedBlockingDeque", queue, "first", linked_elements, count_field),
    walked("concurrent.ConcurrentLinkedQueue", queue, "head", queued_elements),
    walked("concurrent.ConcurrentLinkedDeque", queue, "head", concurrent_deque_elements),
    walked("concurrent.LinkedTransferQueue", queue, "head", queued_elements),
    walked("concurrent.SynchronousQueue", queue, "", no_items),
    wrapper("concurrent.DelayQueue", queue, "q"),
    wrapper("Collections$AsLIFOQueue", queue, "q"),

    walked("HashMap", map, "table", hash_map_entries, size_field),
    walked("LinkedHashMap", map, "head", linked_entries, size_field),
    walked("Hashtable", map, "table", hashtable_entries, count_field),
    walked("TreeMap", map, "root", tree_entries, size_field),
    walked("WeakHashMap", map, "table", weak_entries),
    walked("IdentityHashMap", map, "table", probed_entries, size_field),
    walked("EnumMap", map, "vals", enum_entries, size_field),
    walked("concurrent.ConcurrentHashMap", map, "table", concurrent_entries, striped_count),
    walked("concurrent.ConcurrentSkipListMap", map, "head", skip_list_entries),
    walked("ImmutableCollections$Map0", map, "", no_items),
    walked("ImmutableCollections$Map1", map, "k0", single_entry),
    walked("ImmutableCollections$MapN", map, "table", probed_entries, size_field),
    walked("Collections$EmptyMap", map, "", no_items),
    walked("Collections$SingletonMap", map, "k", single_entry),
    wrapper("Properties", map, "map"),
    wrapper("Collections$UnmodifiableMap", map, "m"),
    wrapper("Collections$SynchronizedMap", map, "m"),
    wrapper("Collections$CheckedMap", map, "m"),

    walked("RegularEnumSet", set, "elements", enum_elements),
    walked("JumboEnumSet", set, "elements", enum_elements, size_field),
    walked("ImmutableCollections$Set12", set, "e0", one_or_two_elements),
    walked("ImmutableCollections$Set0", set, "", no_items),
    walked("ImmutableCollections$Set1", set, "e0", one_or_two_elements),
    walked("ImmutableCollections$Set2", set, "e0", one_or_two_elements),
    walked("ImmutableCollections$SetN", set, "elements", probed_elements, size_field),
    walked("Collections$EmptySet", set, "", no_items),
    walked("Collections$SingletonSet", set, "element", single_element),
    wrapper("concurrent.CopyOnWriteArraySet", set, "al"),
    wrapper("HashSet", set, "map", Part::keys),
    wrapper("TreeSet", set, "m", Part::keys),
    wrapper("concurrent.ConcurrentSkipListSet", set, "m", Part::keys),
    wrapper("Collections$SetFromMap", set, "m", Part::keys),
    wrapper("HashMap$KeySet", set, "this$0", Part::keys),
    wrapper("TreeMap$KeySet", set, "m", Part::keys),
    wrapper("concurrent.ConcurrentHashMap$KeySetView", set, "map", Part::keys),
    wrapper("HashMap$Values", list, "this$0", Part::values),
    wrapper("TreeMap$Values", list, "this$0", Part::values),
    wrapper("concurrent.ConcurrentHashMap$ValuesView", list, "map", Part::values),

    wrapper("Collections$UnmodifiableSet", set, "c"),
    wrapper("Collections$SynchronizedSet", set, "c"),
    wrapper("Collections$CheckedSet", set, "c"),
    wrapper("Collections$CheckedQueue", queue, "c"),
    wrapper("Collections$UnmodifiableCollection", list, "c"),
    wrapper("Collections$SynchronizedCollection", list, "c"),
    wrapper("Collections$CheckedCollection", list, "c"),
};

}  // namespace

const Layout* layout_of(const Runtime& runtime, const JavaClass& java_class) {
  constexpr std::string_view kPackage = "java.util.";
  if (java_class.loader || !java_class.name.starts_with(kPackage)) return nullptr;
  const std::string_view name = std::string_view(java_class.name).substr(kPackage.size());
  const auto* found = std::ranges::find(kLayouts, name, &Layout::name);
  if (found == kLayouts.end()) return nullptr;
  const bool applies =
      found->field.empty() || find_instance_field(runtime, java_class, found->field) != nullptr;
  return applies ? found : nullptr;
}

}  // namespace vmcore::collections
