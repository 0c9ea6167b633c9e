#include <utility>

#include "analysis/verify/evidence.hpp"
#include "base/prefetch.hpp"
#include "model/reference_decoder.hpp"
#include "model/reference_maps.hpp"
#include "vmcore/analysis/whatis.hpp"
#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore {
namespace {

/// One thread's part of the check. It accepts what is plainly right, and passes the rest to
/// Evidence::judge.
template <class Stored>
class alignas(64) ReferenceChecker {
 public:
  ReferenceChecker(Evidence& evidence, const ReferenceMaps& maps)
      : evidence_(evidence),
        shared_maps_(maps),
        decoder_(evidence.runtime),
        memory_(evidence.runtime.memory()),
        headers_(evidence.runtime.memory()),
        fields_of_(evidence.runtime.classes().size()),
        last_accepted_(fields_of_.size(), TypeRules::kAnyObject) {}

  void check(std::span<const HeapObject> objects) {
    for (const HeapObject& object : objects) {
      Fields& fields = fields_of_[object.class_id];
      if (fields.first == 0) [[unlikely]]
        fields = copy_fields(shared_maps_.of(object.class_id));
      if (fields.count == kElements) {
        check_elements(object, fields_[fields.first]);
      } else if (fields.count != 0) {
        const std::uint8_t* bytes = memory_.find(object.address, object.bytes);
        for (const ReferenceMap::Field field :
             std::span(fields_).subspan(fields.first, fields.count))
          check_slot(object.address, bytes, field.offset, field.expected);
      }
    }
    check_pending();
  }

  std::uint64_t examined = 0;

 private:
  static constexpr std::size_t kPending = 256;
  static constexpr std::uint32_t kElements = ~0U;

  /// A part of `fields_`. Thousands of maps stay in the cache only if they lie close together.
  struct Fields {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  [[gnu::noinline]] Fields copy_fields(const ReferenceMap& map) {
    const auto first = static_cast<std::uint32_t>(fields_.size());
    if (map.has_elements) {
      fields_.push_back(map.first_element);
      return {first, kElements};
    }
    fields_.insert(fields_.end(), map.fields.begin(), map.fields.end());
    return {first, static_cast<std::uint32_t>(map.fields.size())};
  }

  void check_elements(const HeapObject& array, ReferenceMap::Field first) {
    const std::uint8_t* bytes = memory_.find(array.address, array.bytes);
    if (bytes == nullptr || decoder_.is_split(bytes, array.address + first.offset)) [[unlikely]]
      return check_scattered_elements(Object(evidence_.runtime, array.address), first.expected);
    // What lies after the last element is padding, and may hold anything.
    const std::uint64_t length = decoder_.length_of(bytes);
    const std::uint64_t end = std::min(first.offset + length * sizeof(Stored), array.bytes);
    for (std::uint64_t offset = first.offset; offset + sizeof(Stored) <= end;
         offset += sizeof(Stored)) {
      check_slot(array.address, bytes, offset, first.expected);
    }
  }

  [[gnu::noinline]] void check_scattered_elements(const Object& array, TypeId expected) {
    for (const AddressRange range : array.element_ranges(0, array.length())) {
      for (Address slot = range.begin; slot < range.end; slot += sizeof(Stored))
        check_slot(array.address(), nullptr, slot - array.address(), expected);
    }
  }

  /// `bytes` is null for an object that spans segments. Missing memory has its own finding.
  [[gnu::always_inline]] void check_slot(Address holder, const std::uint8_t* bytes,
                                         std::uint64_t offset, TypeId expected) {
    const Stored stored = bytes != nullptr ? load<Stored>(bytes + offset) : read(holder + offset);
    if (stored == 0) return;
    const Address target = decoder_.target_of(stored, holder + offset);
    if (!target) [[unlikely]]
      return;
    evidence_.starts.prefetch(target);
    if (expected != TypeRules::kAnyObject) load_early(headers_.find(target, kWord));
    targets_[pending_] = target;
    sources_[pending_] = {holder, holder + offset, expected};
    if (++pending_ == kPending) check_pending();
  }

  [[gnu::noinline]] Stored read(Address slot) const {
    return evidence_.runtime.memory().template try_read<Stored>(slot).value_or(0);
  }

  /// Many at a time, so that the cache misses overlap.
  [[gnu::noinline]] void check_pending() {
    std::array<std::uint16_t, kPending> typed;
    std::size_t count = 0;
    for (std::size_t i = 0; i < pending_; ++i) {
      if (!evidence_.starts.contains(targets_[i])) [[unlikely]] {
        judge(sources_[i]);
        continue;
      }
      targets_[count] = targets_[i];
      typed[count] = i;
      count += sources_[i].expected != TypeRules::kAnyObject;
    }
    examined += std::exchange(pending_, 0);
    check_types(std::span(typed).first(count));
  }

  /// `typed` gives the source of each of the first targets.
  void check_types(std::span<const std::uint16_t> typed) {
    std::array<ClassId, kPending> classes;
    evidence_.heap->classes_of(std::span(targets_).first(typed.size()), classes);
    for (std::size_t i = 0; i < typed.size(); ++i) {
      const Source& source = sources_[typed[i]];
      if (last_accepted_[classes[i]] == source.expected) [[likely]]
        continue;
      const std::uint64_t pair = std::uint64_t{source.expected} << 32 | classes[i];
      std::uint64_t& known = accepted_[pair * 0x9e3779b97f4a7c15 >> (64 - kAcceptedBits)];
      if (known == pair || evidence_.types.accepts(source.expected, classes[i])) {
        known = pair;
        last_accepted_[classes[i]] = source.expected;
      } else {
        judge(source);
      }
    }
  }

  struct Source {
    Address holder;
    Address slot;
    TypeId expected;
  };

  /// A collector links the References that it has discovered, of which some may since have died.
  bool is_collectors_link(const Source& source) const {
    const Object holder(evidence_.runtime, source.holder);
    return evidence_.heap->is_traced() &&
           holder.java_class().is_subclass_of("java.lang.ref.Reference") &&
           field_at(holder, source.slot - source.holder) == "discovered";
  }

  [[gnu::noinline]] void judge(const Source& source) {
    if (is_collectors_link(source)) return;
    const Address target =
        evidence_.runtime.object_reader().read_value(source.slot, JavaKind::reference).address();
    evidence_.judge({"references", source.holder, source.slot, target, source.expected});
  }

  static constexpr unsigned kAcceptedBits = 16;

  Evidence& evidence_;
  const ReferenceMaps& shared_maps_;
  ReferenceDecoder decoder_;
  MemoryWindow memory_;
  MemoryWindow headers_;
  std::vector<Fields> fields_of_;  // by class
  std::vector<ReferenceMap::Field> fields_ = std::vector<ReferenceMap::Field>(1);
  std::size_t pending_ = 0;
  std::array<Address, kPending> targets_;
  std::array<Source, kPending> sources_;
  std::vector<TypeId> last_accepted_;  // by class
  std::vector<std::uint64_t> accepted_ = std::vector<std::uint64_t>(1U << kAcceptedBits);
};

template <class Stored>
std::uint64_t check_references_of_width(Evidence& evidence, const ReferenceMaps& maps) {
  struct Sink final : ObjectSink {
    Sink(Evidence& shared, const ReferenceMaps& known) : evidence(shared), maps(known) {}
    void begin(unsigned workers) override {
      // This check runs before any other that judges references.
      evidence.suspects.clear();
      evidence.overflowed = overflowed_before;
      for (UnparsedRange& each : evidence.unparsed) each = {each.range};
      checkers.clear();
      checkers.reserve(workers);
      while (checkers.size() < workers) checkers.emplace_back(evidence, maps);
    }
    void take(unsigned worker, std::span<const HeapObject> objects) override {
      checkers[worker].check(objects);
    }

    Evidence& evidence;
    const ReferenceMaps& maps;
    const bool overflowed_before = evidence.overflowed;
    std::vector<ReferenceChecker<Stored>> checkers;
  } sink(evidence, maps);

  Findings reported_with_objects;
  evidence.heap->walk(sink, evidence.jobs, reported_with_objects);
  std::uint64_t examined = 0;
  for (const auto& checker : sink.checkers) examined += checker.examined;
  return examined;
}

}  // namespace

std::uint64_t check_references(Evidence& evidence) {
  if (evidence.heap == nullptr)
    throw InputError(FindingKind::not_checked, "the heap could not be walked");
  Findings findings;
  const ReferenceMaps maps(evidence.runtime, evidence.types, findings);
  const std::uint64_t examined = evidence.runtime.object_reader().reference_bytes() == 4
                                     ? check_references_of_width<std::uint32_t>(evidence, maps)
                                     : check_references_of_width<std::uint64_t>(evidence, maps);
  evidence.add("references", findings);
  return examined;
}

}  // namespace vmcore
