#include <algorithm>
#include <map>
#include <unordered_set>

#include "analysis/verify/explain.hpp"
#include "vmcore/analysis/whatis.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

class Blamer {
 public:
  explicit Blamer(Evidence& evidence) : evidence_(evidence), runtime_(evidence.runtime) {}

  void run() {
    std::vector<BadReference>& suspects = evidence_.suspects;
    // Where two checks met one slot, the one with a name for it comes first and stays.
    std::ranges::sort(suspects, {}, [](const BadReference& each) {
      return std::pair(each.slot, each.place.empty());
    });
    const auto same_slot = [](const BadReference& left, const BadReference& right) {
      return left.slot && left.slot == right.slot;
    };
    suspects.erase(std::ranges::unique(suspects, same_slot).begin(), suspects.end());
    // A trace meets bad references too, but can say less of them.
    std::erase_if(evidence_.defects, [&](const Defect& defect) {
      return defect.kind == FindingKind::bad_reference &&
             std::ranges::binary_search(suspects, defect.address, {}, &BadReference::slot);
    });
    std::vector<const BadReference*> witnesses;
    for (const BadReference& suspect : suspects) {
      if (may_be_stale(suspect.holder)) continue;
      witnesses.push_back(&suspect);
      if (suspect.holder) holders_.insert(suspect.holder);
      if (suspect.flaw == Flaw::wrong_type) ++accusers_[suspect.target];
    }
    for (const BadReference* witness : witnesses) blame_another_object(*witness);
    for (const BadReference& suspect : suspects) {
      if (Defect* cause = cause_of(suspect)) {
        ++cause->follow_ons;
      } else if (by_object_.size() < Limits::kFindings) {
        by_object_.emplace(suspect.holder ? suspect.holder
                           : suspect.slot ? suspect.slot
                                          : suspect.target,
                           describe(suspect));
      } else {
        evidence_.overflowed = true;
      }
    }
    for (auto& [object, defect] : by_object_) evidence_.defects.push_back(std::move(defect));
  }

 private:
  /// A stale object's references are no evidence against the objects that are there now.
  bool may_be_stale(Address holder) const {
    const std::optional<HeapObject> object = walked_object_at(evidence_, holder);
    return object &&
           find_benign_cause({object->address, object->address + object->bytes}, evidence_);
  }

  /// A good reference looks bad when its target's class, or the size before it, was changed.
  void blame_another_object(const BadReference& suspect) {
    if (by_object_.size() >= Limits::kFindings || evidence_.heap == nullptr) return;
    if (suspect.flaw == Flaw::wrong_type) {
      const Object target(runtime_, suspect.target);
      const UnparsedRange* next = evidence_.unparsed_at(target.address() + target.bytes());
      // A single referrer is as likely to be the one that is wrong.
      if (accusers_[suspect.target] < 2 && !holders_.contains(suspect.target) && next == nullptr)
        return;
      if (suspect.holder == suspect.target) return;
      blame(target.address(), FindingKind::bad_class_pointer,
            fmt::format("the object at {} has the class {}, but is referred to as a {}",
                        target.address(), target.java_class().name,
                        evidence_.types.name_of(suspect.expected)));
    } else if (suspect.flaw == Flaw::no_object) {
      blame_cover(suspect.target);
    }
    // The elements of an array that is too long are the objects after it.
    if (suspect.holder && Object(runtime_, suspect.holder).java_class().is_array) {
      const std::uint64_t alignment = runtime_.object_reader().reference_format().alignment;
      const Address word(suspect.slot.value() / alignment * alignment);
      for (const Address header : {word - alignment, word}) blame_cover(header);
    }
  }

  /// Blames the object that covers `inner`, if real objects run from there to its end.
  void blame_cover(Address inner) {
    const std::optional<HeapObject> cover = walked_object_at(evidence_, inner);
    if (!cover || cover->address == inner || by_object_.contains(cover->address) ||
        ++probes_ > Limits::kFindings * 8)
      return;
    if (!evidence_.heap->holds_objects({inner, cover->address + cover->bytes})) return;
    const Object object(runtime_, cover->address);
    const bool is_array = object.java_class().is_array;
    blame(cover->address, is_array ? FindingKind::bad_array_length : FindingKind::bad_class_pointer,
          fmt::format("the {} at {} has a {} that implies a size which overlaps other objects, "
                      "such as the one at {}",
                      object.java_class().name, cover->address,
                      is_array ? fmt::format("length, {},", object.length()) : "class", inner));
  }

  void blame(Address object, FindingKind kind, std::string message) {
    by_object_.try_emplace(
        object,
        Defect{{kind, Severity::corrupt, object, std::move(message)}, "references", object});
    blamed_headers_.insert(object);
  }

  Defect* cause_of(const BadReference& suspect) {
    if (const auto own = by_object_.find(suspect.holder); own != by_object_.end())
      return &own->second;
    const std::optional<HeapObject> cover = walked_object_at(evidence_, suspect.target);
    return cover && blamed_headers_.contains(cover->address) ? &by_object_.at(cover->address)
                                                             : nullptr;
  }

  std::string what_is_wrong(const BadReference& suspect) const {
    if (suspect.flaw == Flaw::outside_heap) return "is outside the heap";
    if (suspect.flaw == Flaw::misaligned) return "is not aligned";
    if (suspect.flaw == Flaw::wrong_type) {
      return fmt::format("is a {} where a {} belongs",
                         Object(runtime_, suspect.target).java_class().name,
                         evidence_.types.name_of(suspect.expected));
    }
    const std::optional<HeapObject> cover = walked_object_at(evidence_, suspect.target);
    if (!cover) return "is in the heap, but no object starts there";
    return fmt::format("is {} into the {} at {}", counted(suspect.target - cover->address, "byte"),
                       runtime_.classes()[cover->class_id].name, cover->address);
  }

  Defect describe(const BadReference& suspect) const {
    constexpr std::array kKinds{FindingKind::misaligned_reference,
                                FindingKind::reference_outside_heap,
                                FindingKind::dangling_reference, FindingKind::wrong_type};
    Defect defect{
        {kKinds.at(static_cast<std::size_t>(suspect.flaw)), Severity::corrupt, suspect.slot},
        std::string(suspect.check),
        suspect.holder};
    defect.target = suspect.target;
    std::string place = suspect.place;
    if (suspect.holder) {
      const Object holder(runtime_, suspect.holder);
      defect.field = field_at(holder, suspect.slot - suspect.holder);
      if (place.empty()) {
        place =
            fmt::format("{} {} of the {} at {}", holder.java_class().is_array ? "element" : "field",
                        defect.field.value_or("?"), holder.java_class().name, suspect.holder);
      }
    }
    defect.message =
        fmt::format("{} refers to {}, which {}", place, suspect.target, what_is_wrong(suspect));
    // A stale object that shows through may hide the real target.
    if (const auto cover = walked_object_at(evidence_, suspect.target);
        cover && cover->address != suspect.target) {
      if (const auto benign_cause =
              evidence_.heap->benign_cause_of({cover->address, cover->address + cover->bytes}))
        benign_cause->apply(defect);
    }
    return defect;
  }

  Evidence& evidence_;
  const Runtime& runtime_;
  std::map<Address, Defect> by_object_;
  std::unordered_set<Address> blamed_headers_;
  std::unordered_set<Address> holders_;
  std::unordered_map<Address, std::uint64_t> accusers_;
  std::uint64_t probes_ = 0;
};

}  // namespace

void blame_references(Evidence& evidence) {
  Blamer(evidence).run();
}

}  // namespace vmcore
