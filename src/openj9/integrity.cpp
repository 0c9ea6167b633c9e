#include "openj9/integrity.hpp"

#include <algorithm>

#include "openj9/roots/global_roots.hpp"
#include "openj9/roots/links.hpp"
#include "openj9/roots/thread_roots.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::openj9 {
namespace {

class OpenJ9Integrity final : public Integrity {
 public:
  explicit OpenJ9Integrity(const Vm& vm) : vm_(vm) {}

  /// The class is in the first word.
  bool is_first_word_damaged(Bytes /*header*/) const override { return true; }

  void check_class(const JavaClass& java_class, Findings& findings) const override {
    const auto complain = [&](std::string_view what) {
      findings.add({FindingKind::corrupt_data, Severity::corrupt, java_class.address,
                    fmt::format("class {} {}", java_class.name, what)});
    };
    // A mirror that is no Class at all is reported as a slot.
    Findings().attempt("its mirror", [&] {
      const std::optional<Object> mirror = Object::at(vm_, java_class.mirror);
      if (mirror && is_mirror_type(mirror->java_class()) && mirror->has_field("vmRef") &&
          mirror->field("vmRef").address() != java_class.address)
        complain(fmt::format("has the java.lang.Class of another, at {}", java_class.mirror));
    });
    if (java_class.is_array) return;
    const std::vector<std::uint32_t> scanned = vm_.object_links().reference_offsets(java_class);
    for (const JavaField& field : vm_.declared_fields(java_class)) {
      const bool is_reference = field.kind == JavaKind::reference;
      if (!field.is_static && std::ranges::binary_search(scanned, field.offset) != is_reference)
        return complain(
            fmt::format("has a map of references that is wrong for field {}", field.name));
    }
  }

  std::vector<Handle> handles(Findings& findings) const override {
    std::vector<Root> roots;
    add_global_roots(vm_, roots, findings);
    Findings reported_with_threads;
    add_thread_roots(vm_, roots, reported_with_threads);
    std::vector<Handle> found;
    for (const Root& root : roots) {
      if (root.conservative || !root.slot || root.kind == RootKind::frame) continue;
      const std::string_view kind = root.kind == RootKind::jni_global  ? "JNI global"
                                    : root.kind == RootKind::jni_local ? "JNI local"
                                                                       : "VM's own";
      found.push_back({kind, root.slot, root.object});
    }
    return found;
  }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<Integrity> open_integrity(const Vm& vm) {
  return std::make_unique<OpenJ9Integrity>(vm);
}

}  // namespace vmcore::openj9
