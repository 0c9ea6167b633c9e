#include "hotspot/integrity.hpp"

#include "hotspot/classes/hierarchy.hpp"
#include "hotspot/gc/mark_words.hpp"
#include "hotspot/roots/jni_handles.hpp"
#include "hotspot/threads/thread_reader.hpp"
#include "vmcore/memory/user_addresses.hpp"

namespace vmcore::hotspot {
namespace {

class HotSpotIntegrity final : public Integrity {
 public:
  explicit HotSpotIntegrity(const Vm& vm) : vm_(vm) {}

  void check_headers(std::span<const HeapObject> objects, Findings& findings) const override {
    marks_.make(vm_).check(objects, findings);
  }
  bool is_first_word_damaged(Bytes header) const override {
    if (header.size() < 2 * kWord) return false;
    const auto mark = load<std::uint64_t>(header.data());
    // A full collection overwrites the mark before it trips over the class, which is then all that
    // is left to tell by.
    constexpr std::uint32_t kMarked = 3;
    if (vm_.is_in_gc_pause() && static_cast<std::uint32_t>(mark) == kMarked) {
      const std::uint64_t class_offset = vm_.reference_format().array_length_offset - 4;
      return load<std::uint32_t>(&header[std::min(class_offset, kWord)]) != 0;
    }
    return (mark & 3) != 1 || !fits_user_address(mark);
  }

  void check_class(const JavaClass& java_class, Findings& findings) const override {
    vm_.hierarchy().check(java_class, findings);
  }
  std::vector<Handle> handles(Findings& findings) const override {
    return read_jni_handles(vm_, findings);
  }
  void for_each_unmounted_thread(
      unsigned jobs, Findings& findings,
      const std::function<void(const JavaThread&)>& visit) const override {
    Findings of_heap;
    vm_.observed_threads().read_unmounted(
        {.with_values = true}, [&](const ObservedThread& each) { visit(each.thread); }, jobs,
        of_heap, findings);
  }

 private:
  const Vm& vm_;
  Lazy<MarkWords> marks_;
};

}  // namespace

std::unique_ptr<Integrity> open_integrity(const Vm& vm) {
  return std::make_unique<HotSpotIntegrity>(vm);
}

}  // namespace vmcore::hotspot
