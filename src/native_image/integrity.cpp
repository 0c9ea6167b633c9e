#include "vmcore/model/parts/integrity.hpp"

#include "native_image/parts.hpp"
#include "native_image/threads/thread_list.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore::native_image {
namespace {

class ImageIntegrity final : public Integrity {
 public:
  explicit ImageIntegrity(const Vm& vm) : vm_(vm) {}

  /// A batch is one chunk, and the collector would look for the wrong one.
  void check_headers(std::span<const HeapObject> objects, Findings& findings) const override {
    if (objects.size() < 2) return;
    MemoryWindow memory(vm_.memory());
    for (const HeapObject& object : objects) {
      const std::uint8_t* header = memory.find(object.address, 1);
      if (header == nullptr || (*header & kUnalignedFlag) == 0) continue;
      findings.add({FindingKind::bad_mark_word, Severity::corrupt, object.address,
                    fmt::format("the header at {} says that its object has a chunk of its own",
                                object.address)});
    }
  }

  /// The hub is in the first word.
  bool is_first_word_damaged(Bytes /*header*/) const override { return true; }

  void check_class(const JavaClass& java_class, Findings& /*findings*/) const override {
    vm_.maps().references_of(java_class);
  }

  /// JNI's handles are in the heap, and checked with it.
  std::vector<Handle> handles(Findings& /*findings*/) const override {
    std::vector<Handle> found;
    const ThreadList& list = vm_.thread_list();
    for (const IsolateThread& thread : list.threads()) {
      for (const std::uint32_t offset : list.reference_offsets()) {
        if (const Address referent = vm_.reference(thread.address + offset))
          found.push_back({"VM's own", thread.address + offset, referent});
      }
    }
    return found;
  }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<Integrity> open_integrity(const Vm& vm) {
  return std::make_unique<ImageIntegrity>(vm);
}

}  // namespace vmcore::native_image
