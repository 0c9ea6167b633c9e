#include "analysis/place_finder.hpp"

#include <algorithm>

#include "analysis/crash/probe.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore {
namespace {

void place_in_object(const Object& object, Place& place, Findings& findings) {
  place.kind = PlaceKind::object;
  place.object = object.address();
  place.java_class = &object.java_class();
  place.offset = place.address - object.address();
  findings.attempt("the object's fields", [&] { place.field = field_at(object, *place.offset); });
  const std::string what = fmt::format("the {} at {}", place.java_class->name, place.object);
  place.description = *place.offset == 0 ? fmt::format("the start of a {} of {} bytes",
                                                       place.java_class->name, object.bytes())
                                         : fmt::format("{} bytes into {}{}", *place.offset, what,
                                                       place.field ? ", in " + *place.field : "");
}

void place_in_heap(const Runtime& runtime, Place& place, Findings& findings) {
  const Heap& heap = runtime.heap();
  if (const std::optional<HeapObject> found = heap.object_containing(place.address, findings))
    return place_in_object(Object(runtime, found->address), place, findings);
  const auto region = std::ranges::upper_bound(heap.regions(), place.address, {}, &HeapRegion::end);
  place.kind = PlaceKind::heap;
  if (region == heap.regions().end() || place.address < region->start) {
    place.description = "in the Java heap, in a part that is reserved but not in use";
  } else {
    place.offset = place.address - region->start;
    place.description =
        fmt::format("in the Java heap's {} region at {}, {}", name_of(region->kind), region->start,
                    place.address < region->top ? "between objects" : "above its last object");
  }
}

/// Also finds a library's zero-filled data, which no file backs.
const Module* module_holding(const Process& process, Address address) {
  if (const Module* mapped = process.module_at(address)) return mapped;
  for (const Module& module : process.modules) {
    const auto image = elf::LoadedImage::of(process.memory, module);
    if (image && image->loaded_segments().back().range.contains(address)) return &module;
  }
  return nullptr;
}

std::optional<Object> object_with_header_at(const Runtime& runtime, Address address) {
  std::optional<Object> object;
  if (runtime.gc().is_in_heap(address) &&
      address.value() % runtime.object_reader().reference_format().alignment == 0)
    Findings().attempt("a header", [&] { object.emplace(runtime, address); });
  return object;
}

void place_in_mapping(const Process& process, Place& place) {
  const Segment* segment = process.memory.segment_at(place.address);
  if (segment == nullptr) {
    place.description = describe(Presence::unmapped);
    return;
  }
  // A stack ends below the C library's record of its thread, except that of the first.
  const auto owner = std::ranges::find_if(process.threads, [&](const OsThread& each) {
    return segment->range.contains(each.registers.sp) && place.address >= each.registers.sp &&
           (each.tid == process.pid || place.address < each.pthread.begin);
  });
  const bool is_stack = owner != process.threads.end();
  place.kind = is_stack ? PlaceKind::thread_stack : PlaceKind::mapped;
  place.description = is_stack ? fmt::format("in the stack of native thread {}", owner->tid)
                               : fmt::format("in native memory, in the mapping from {} to {}",
                                             segment->range.begin, segment->range.end);
}

}  // namespace

PlaceFinder::PlaceFinder(const Process& process, const Runtime* runtime,
                         std::span<const JavaThread> threads, Findings& findings)
    : process_(process),
      runtime_(runtime),
      threads_(threads),
      findings_(findings),
      native_code_(process) {}

Place PlaceFinder::find(Address address) {
  const AddressSpace& memory = runtime_ != nullptr ? runtime_->memory() : process_.memory;
  Place place{.address = address, .presence = memory.presence(address)};
  if (has(Part::heap) && runtime_->gc().is_in_heap(address)) {
    place_in_heap(*runtime_, place, findings_);
    return place;
  }
  bool is_found = false;
  probe(findings_, "the generated code", [&] { is_found = in_generated_code(place); });
  if (is_found || in_running_bytecodes(place)) return place;
  probe(findings_, "the JNI references", [&] { is_found = in_jni_handles(place); });
  if (!is_found) findings_.attempt("the VM's own memory", [&] { is_found = in_vm_area(place); });
  if (!is_found && !in_module(place)) place_in_mapping(process_, place);
  return place;
}

std::optional<Place> PlaceFinder::meaning_of(std::uint64_t word) {
  // To find the object around an address takes a walk of its space.
  constexpr unsigned kMostHeapWalks = 4;
  Place place{.address = Address(word), .presence = process_.memory.presence(Address(word))};
  if (has(Part::heap) && runtime_->gc().is_in_heap(place.address)) {
    if (const std::optional<Object> object = object_with_header_at(*runtime_, place.address)) {
      place_in_object(*object, place, findings_);
    } else if (++heap_walks_ <= kMostHeapWalks) {
      Findings left_to_verify;
      place_in_heap(*runtime_, place, left_to_verify);
    } else {
      place.kind = PlaceKind::heap;
      place.description = "in the Java heap";
    }
    return place;
  }
  if (std::optional<Place> compressed = compressed_pointer(word)) return compressed;
  return place.presence != Presence::unmapped ? std::optional(find(place.address)) : std::nullopt;
}

std::optional<Place> PlaceFinder::compressed_pointer(std::uint64_t word) const {
  // Smaller numbers are far more often just numbers.
  constexpr std::uint64_t kSmallest = 1U << 12;
  if (!has(Part::heap) || word < kSmallest || word > UINT32_MAX) return std::nullopt;
  const ReferenceFormat format = runtime_->object_reader().reference_format();
  Place place{.address = Address(word)};
  const Address decoded(format.base + (word << format.shift));
  if (const auto object =
          format.bytes < kWord ? object_with_header_at(*runtime_, decoded) : std::nullopt) {
    place.kind = PlaceKind::object;
    place.object = decoded;
    place.java_class = &object->java_class();
    place.description =
        fmt::format("a compressed reference to the {} at {}", place.java_class->name, decoded);
    return place;
  }
  place.kind = PlaceKind::java_class;
  place.java_class = runtime_->native_names().class_of_compressed_pointer(word);
  if (place.java_class == nullptr) return std::nullopt;
  place.description = "a compressed pointer to class " + place.java_class->name;
  return place;
}

std::string PlaceFinder::name_thread(Address record) {
  if (threads_.empty()) {
    Findings of_their_stacks;
    threads_ = own_threads_ = runtime_->threads().platform_threads({}, 1, of_their_stacks);
  }
  const auto thread = std::ranges::find(threads_, record, &JavaThread::address);
  return thread != threads_.end() ? fmt::format("Java thread {} \"{}\"", thread->tid, thread->name)
                                  : "a Java thread";
}

bool PlaceFinder::in_generated_code(Place& place) {
  if (!has(Part::code)) return false;
  if (!generated_code_) generated_code_ = runtime_->code_reader();
  const std::optional<GeneratedCode> code = generated_code_->code_at(place.address);
  if (!code) return false;
  place.kind = PlaceKind::code;
  if (code->instructions.contains(place.address)) {
    place.offset = place.address - code->instructions.begin;
    place.description = fmt::format("in {}, at offset {:#x}", code->description, *place.offset);
  } else {
    place.description = fmt::format("in {}, outside its instructions", code->description);
  }
  return true;
}

bool PlaceFinder::in_running_bytecodes(Place& place) const {
  for (const JavaThread& thread : threads_) {
    const auto frame = std::ranges::find_if(thread.frames, [&](const Frame& each) {
      return each.method().bytecodes.contains(place.address);
    });
    if (frame == thread.frames.end()) continue;
    const Method& method = frame->method();
    place.kind = PlaceKind::method;
    place.offset = place.address - method.bytecodes.begin;
    place.description = fmt::format("in the bytecodes of {}.{}, at index {}", method.class_name,
                                    method.name, *place.offset);
    return true;
  }
  return false;
}

bool PlaceFinder::in_jni_handles(Place& place) {
  if (!has(Part::jni) || place.presence != Presence::in_core) return false;
  if (!jni_) jni_ = runtime_->jni_reader();
  const std::optional<JniReference> reference = jni_->look_up(place.address);
  // Any word of a Java frame can serve as a local reference.
  if (!reference || reference->is_in_frame) return false;
  const std::optional<Object> object = object_with_header_at(*runtime_, reference->object);
  constexpr std::array kKinds{"local", "global", "weak global"};
  place.kind = PlaceKind::jni_reference;
  place.description =
      fmt::format("a JNI {} reference to {}", kKinds.at(static_cast<std::size_t>(reference->kind)),
                  object ? fmt::format("the {} at {}", object->java_class().name, object->address())
                         : "nothing");
  return true;
}

bool PlaceFinder::in_vm_area(Place& place) {
  const std::optional<VmArea> area =
      has(Part::native_names) ? runtime_->native_names().area_at(place.address) : std::nullopt;
  if (!area) return false;
  place.kind = area->kind;
  place.offset = place.address - area->range.begin;
  place.java_class = runtime_->classes().at(area->range.begin);
  const std::string owner = area->thread ? " of " + name_thread(area->thread) : "";
  if (area->kind == PlaceKind::thread && jni_ &&
      jni_->environment_of(area->thread) == place.address) {
    place.description = "the JNIEnv" + owner;
  } else if (*place.offset != 0) {
    place.description = "in " + area->description + owner;
  } else {
    const bool is_record = area->kind >= PlaceKind::method;
    place.description = (is_record ? "" : "the start of ") + area->description + owner;
  }
  return true;
}

bool PlaceFinder::in_module(Place& place) const {
  place.module = module_holding(process_, place.address);
  if (place.module == nullptr) return false;
  place.kind = PlaceKind::module;
  place.offset = place.module->offset_of(place.address);
  place.description = fmt::format("in {}, at offset {:#x}", place.module->path, *place.offset);
  const elf::CodeLocation location = native_code_.locate({place.address});
  if (!location.symbol.empty())
    place.description += fmt::format(", in {}+{:#x}", location.symbol, location.symbol_offset);
  return true;
}

}  // namespace vmcore
