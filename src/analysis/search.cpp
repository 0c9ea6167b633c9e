#include "vmcore/analysis/search.hpp"

#include <cstring>

#include "vmcore/base/text.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore {
namespace {

/// The text to look for, in both of the encodings that Strings have, so that none is decoded.
class Needle {
 public:
  explicit Needle(std::string_view text) {
    for (const char16_t unit : to_utf16(text)) {
      utf16_ += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
      latin1_ += static_cast<char>(unit);
      fits_latin1_ = fits_latin1_ && unit <= 0xff;
    }
  }

  bool is_in(const StringBytes& string) const {
    if (latin1_.empty()) return true;
    if (string.is_latin1 && !fits_latin1_) return false;
    const std::string& needle = string.is_latin1 ? latin1_ : utf16_;
    for (Bytes rest = string.bytes; rest.size() >= needle.size();) {
      const auto* hit = static_cast<const std::uint8_t*>(
          memmem(rest.data(), rest.size(), needle.data(), needle.size()));
      if (hit == nullptr) break;
      if (string.is_latin1 || (hit - string.bytes.data()) % 2 == 0) return true;
      rest = rest.subspan(hit - rest.data() + 1);
    }
    return false;
  }

 private:
  std::string latin1_;
  std::string utf16_;
  bool fits_latin1_ = true;
};

struct Matches {
  LowestAddresses<HeapObject> found;
  // Reported only after the walk, which may yet start over.
  std::vector<HeapObject> unreadable;
};

/// The objects that `matches` accepts. It may throw CorruptData.
template <class Predicate>
ObjectList filter_objects(const Runtime& runtime, std::uint64_t top, unsigned jobs,
                          Findings& findings, const Predicate& matches) {
  Matches all{LowestAddresses<HeapObject>(top)};
  const auto visit = [&](Matches& part, const HeapObject& object) {
    try {
      if (matches(object)) part.found.add(object);
    } catch (const CorruptData&) {
      if (part.unreadable.size() <= Limits::kFindings) part.unreadable.push_back(object);
    }
  };
  for (Matches& part : fold_objects(runtime.heap(), jobs, findings, all, visit)) {
    all.found.absorb(std::move(part.found));
    for (const HeapObject& object : part.unreadable)
      findings.attempt("an object", [&] { matches(object); });
  }
  return {&runtime.classes(), all.found.take_sorted(), all.found.count()};
}

}  // namespace

ObjectList find_objects(const Runtime& runtime, const std::vector<const JavaClass*>& classes,
                        std::uint64_t top, unsigned jobs, Findings& findings) {
  std::vector<std::uint8_t> wanted(runtime.classes().size());
  for (const JavaClass* each : classes) wanted.at(each->id) = 1;
  return filter_objects(runtime, top, jobs, findings,
                        [&](const HeapObject& object) { return wanted[object.class_id] != 0; });
}

StringList find_strings(const Runtime& runtime, std::string_view text, std::uint64_t top,
                        unsigned jobs, Findings& findings) {
  const StringReader strings(runtime);
  const ClassId string_class = strings.string_class().id;
  const Needle needle(text);
  const ObjectList matching =
      filter_objects(runtime, top, jobs, findings, [&](const HeapObject& object) {
        std::vector<std::uint8_t> scratch;
        return object.class_id == string_class &&
               needle.is_in(strings.characters(object.address, scratch));
      });
  StringList list{.count = matching.count};
  for (const HeapObject& object : matching.objects) {
    list.strings.push_back(
        {object.address, strings.text(Object(runtime, object.address), Limits::kValueCharacters)});
  }
  return list;
}

}  // namespace vmcore
