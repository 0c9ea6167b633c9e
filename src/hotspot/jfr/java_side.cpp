#include "hotspot/jfr/java_side.hpp"

#include <algorithm>

#include "hotspot/objects/references.hpp"
#include "hotspot/roots/handle_lists.hpp"
#include "vmcore/model/collections.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::hotspot {
namespace {

std::optional<Object> recorder_static(const Vm& vm, std::string_view holder,
                                      std::string_view name) {
  const JavaClass* java_class = vm.classes().boot_class(holder);
  const auto value = java_class != nullptr ? static_value(vm, *java_class, name) : std::nullopt;
  return value ? Object::at(vm, value->address()) : std::nullopt;
}

Object required_field(const Object& owner, std::string_view name) {
  if (const std::optional<Object> object = owner.follow(name)) return *object;
  throw CorruptData(owner.address(), fmt::format("{} of {} is null", name, owner.address()));
}

std::string text_field(const Object& owner, std::string_view name) {
  const std::optional<Object> string = owner.follow(name);
  return string ? StringReader(owner.runtime()).text(*string, Limits::kNameBytes) : "";
}

std::vector<CollectionItem> items_of(const std::optional<Object>& holder, std::uint64_t limit) {
  if (!holder) return {};
  const std::optional<Collection> collection = Collection::of(*holder);
  if (!collection) {
    throw CorruptData(holder->address(), fmt::format("{} is no collection", holder->address()));
  }
  std::vector<CollectionItem> found;
  const CollectionItems items = collection->items();
  for (std::int64_t count = 1; const std::optional<CollectionItem> item = items(); ++count) {
    checked_count(count, limit, holder->address(), "the size of the collection");
    if (item->value) found.push_back(*item);
  }
  return found;
}

/// The elements of a list, or the values of a map.
std::vector<Object> contents_of(const std::optional<Object>& holder, std::uint64_t limit) {
  std::vector<Object> objects;
  for (const CollectionItem& item : items_of(holder, limit))
    objects.emplace_back(holder->runtime(), item.value);
  return objects;
}

/// Those with one text or no value, which is all that it takes to read an event.
std::vector<FlightRecorder::Annotation> annotations_in(const Object& construct) {
  constexpr std::uint64_t kMost = 256;
  const StringReader strings(construct.runtime());
  std::vector<FlightRecorder::Annotation> annotations;
  for (const Object& each : contents_of(construct.follow("annotationElements"), kMost)) {
    const std::int64_t type = required_field(each, "type").field("id").integer();
    const std::vector<Object> values = contents_of(each.follow("annotationValues"), kMost);
    if (values.empty()) annotations.push_back({type});
    if (values.size() == 1 && strings.is_string(values[0]))
      annotations.push_back({type, strings.text(values[0], Limits::kNameBytes)});
  }
  return annotations;
}

FlightRecorder::Type read_registered_type(const Object& type) {
  constexpr std::uint64_t kMostFields = 4096;
  FlightRecorder::Type result{type.field("id").integer(), text_field(type, "name"),
                              text_field(type, "superType")};
  result.annotations = annotations_in(required_field(type, "annos"));
  for (const Object& field : contents_of(type.follow("fields"), kMostFields)) {
    result.fields.push_back(
        {text_field(field, "name"), required_field(field, "type").field("id").integer(),
         field.field("isArray").integer() != 0, field.field("constantPool").integer() != 0,
         annotations_in(required_field(field, "annotationConstruct"))});
  }
  return result;
}

}  // namespace

std::vector<std::string> running_recordings(const Vm& vm) {
  constexpr std::uint64_t kMost = 4096;
  const auto recorder = recorder_static(vm, "jdk.jfr.FlightRecorder", "platformRecorder");
  if (!recorder) return {};
  std::vector<std::string> names;
  for (const Object& recording :
       contents_of(required_field(*recorder, "internal").follow("recordings"), kMost)) {
    if (text_field(required_field(recording, "state"), "name") == "RUNNING")
      names.push_back(text_field(recording, "name"));
  }
  return names;
}

std::string open_chunk_path(const Vm& vm) {
  const auto recorder = recorder_static(vm, "jdk.jfr.FlightRecorder", "platformRecorder");
  const auto chunk =
      recorder ? required_field(*recorder, "internal").follow("currentChunk") : std::nullopt;
  if (!chunk) return "";
  Object path =
      required_field(*chunk, chunk->has_field("chunkFile") ? "chunkFile" : "unFinishedFile");
  // A UnixPath holds the bytes, and may itself be inside a SafePath.
  for (int i = 0; i < 2 && !path.java_class().is_array; ++i) path = required_field(path, "path");
  std::vector<std::uint8_t> scratch;
  const std::uint64_t length =
      checked_count(path.length(), Limits::kNameBytes, path.address(), "the length of a path");
  return std::string(as_text(vm.memory().bytes(path.element_address(0), length, scratch)));
}

std::unordered_map<std::uint64_t, Address> pooled_strings(const Vm& vm) {
  constexpr std::string_view kPool = "jdk.jfr.internal.StringPool";
  constexpr std::uint64_t kMost = 1U << 16;  // the pool is emptied at half of that
  const JavaClass* pool = vm.classes().boot_class(kPool);
  if (pool == nullptr) return {};
  const std::optional<Object> inner = recorder_static(vm, kPool, "sp");
  const unsigned generation_bits = static_value(vm, *pool, "generation") ? 16 : 0;
  std::unordered_map<std::uint64_t, Address> strings;
  for (const CollectionItem& item :
       items_of(inner ? inner->follow("cache") : recorder_static(vm, kPool, "cache"), kMost)) {
    strings.emplace(Object(vm, item.value).field("value").bits >> generation_bits, item.key);
  }
  return strings;
}

std::vector<std::vector<std::uint8_t>> metadata_arrays(const Vm& vm) {
  constexpr std::uint32_t kSmallest = 1U << 14;  // the JDK's own types take more
  constexpr std::uint32_t kLargest = 1U << 24;
  constexpr std::uint64_t kBytesInAll = 1U << 26;
  std::vector<std::vector<std::uint8_t>> arrays;
  std::uint64_t total = 0;
  Findings others;  // damage behind another handle is not the recording's
  HandleLists(vm).jni_globals([&](Address slot) {
    others.attempt("a JNI global reference", [&] {
      const std::optional<Object> array = Object::at(vm, vm.references().in_root_slot(slot));
      if (!array || array->java_class().name != "[B" || array->length() < kSmallest ||
          array->length() > kLargest || total > kBytesInAll) {
        return;
      }
      // It starts with the number of its strings, and the first of those as a list of chars.
      constexpr std::uint8_t kChars = 4;
      if (array->element(2).bits != kChars && array->element(3).bits != kChars) return;
      std::vector<std::uint8_t> scratch;
      const Bytes bytes = vm.memory().bytes(array->element_address(0), array->length(), scratch);
      arrays.emplace_back(bytes.begin(), bytes.end());
      total += bytes.size();
    });
  });
  std::ranges::sort(arrays, std::greater(), &std::vector<std::uint8_t>::size);
  return arrays;
}

std::vector<FlightRecorder::Type> registered_types(
    const Vm& vm, const std::function<bool(std::int64_t)>& is_wanted, Findings& findings) {
  constexpr std::uint64_t kMost = 1U << 16;
  std::vector<FlightRecorder::Type> types;
  for (const Object& type :
       contents_of(recorder_static(vm, "jdk.jfr.internal.TypeLibrary", "types"), kMost)) {
    findings.attempt("an event type", [&] {
      if (is_wanted(type.field("id").integer())) types.push_back(read_registered_type(type));
    });
  }
  return types;
}

}  // namespace vmcore::hotspot
