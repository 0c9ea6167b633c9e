#include "hotspot/roots/links.hpp"

#include <algorithm>
#include <array>

#include "hotspot/classes/loader_graph.hpp"
#include "hotspot/frames/frame_scanner.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/roots/root_sets.hpp"
#include "model/reference_decoder.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::array<std::pair<std::string_view, Strength>, 4> kReferenceClasses{{
    {"java.lang.ref.SoftReference", Strength::soft},
    {"java.lang.ref.WeakReference", Strength::weak},
    {"java.lang.ref.FinalReference", Strength::finalizer},
    {"java.lang.ref.PhantomReference", Strength::phantom},
}};

/// Lends each thread a scanner, with the code and methods that it has read so far.
class ChunkScanners {
 public:
  explicit ChunkScanners(const Vm& vm) : vm_(vm) {}

  void scan(const Object& chunk, const FrameVisitor& visit) const {
    const auto give_back = [this](Scanner* scanner) {
      const std::scoped_lock lock(mutex_);
      idle_.push_back(scanner);
    };
    const std::unique_ptr<Scanner, decltype(give_back)> lent(borrow(), give_back);
    lent->frames.scan_chunk(chunk, visit);
  }

 private:
  struct Scanner {
    explicit Scanner(const Vm& vm) : walker(vm) {}
    StackWalker walker;
    FrameScanner frames{walker};
  };

  Scanner* borrow() const {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return &all_.emplace_back(vm_);
    Scanner* scanner = idle_.back();
    idle_.pop_back();
    return scanner;
  }

  const Vm& vm_;
  mutable std::mutex mutex_;
  mutable std::deque<Scanner> all_;
  mutable std::vector<Scanner*> idle_;
};

class HotSpotLinks final : public ObjectLinks {
 public:
  explicit HotSpotLinks(const Vm& vm)
      : vm_(vm),
        references_(vm.references()),
        objects_(vm.objects()),
        loaders_(vm.loaders()),
        mirrors_(vm.classes().boot_class("java.lang.Class")),
        chunks_(vm.classes().boot_class("jdk.internal.vm.StackChunk")),
        scanners_(vm) {}

  std::vector<Root> roots(unsigned jobs, Findings& findings) const override {
    std::vector<Root> found = roots_outside_heap(vm_, {jobs}, findings);
    findings.attempt("the virtual threads",
                     [&] { add_unmounted_thread_roots(vm_, {jobs}, found, findings); });
    return found;
  }

  LinkMap map_of(const JavaClass& java_class) const override {
    LinkMap map;
    if (!loaders_.is_permanent(java_class)) map.mirror = java_class.mirror;
    if (java_class.is_array) {
      if (java_class.element_kind == JavaKind::reference)
        map.first_element = element_offset(java_class, 0);
      return map;
    }
    map.has_hidden_links = &java_class == mirrors_ || &java_class == chunks_;
    for (const JavaClass* owner = &java_class; owner != nullptr; owner = owner->super) {
      const std::string_view boot_name = owner->loader ? std::string_view() : owner->name;
      if (boot_name == "java.lang.ClassLoader") map.has_hidden_links = true;
      for (const auto& [name, strength] : kReferenceClasses) {
        if (boot_name == name) map.referent_strength = strength;
      }
      add_fields(java_class, *owner, boot_name == "java.lang.ref.Reference", map);
    }
    std::ranges::sort(map.fields);
    return map;
  }

  std::vector<HiddenLink> hidden_links(const HeapObject& object,
                                       Findings& findings) const override {
    std::vector<HiddenLink> links;
    const JavaClass* type = &vm_.classes()[object.class_id];
    if (type == mirrors_) {
      findings.attempt("what a class holds", [&] { loaders_.add_mirror_links(object, links); });
    } else if (type == chunks_) {
      add_chunk_links(object, links, findings);
    } else {
      findings.attempt("what a class loader holds",
                       [&] { loaders_.add_loader_links(object.address, links); });
    }
    return links;
  }

  void decode(std::span<const Address> addresses, std::span<HeapObject> objects) const override {
    objects_.decode_many(addresses, objects);
  }

 private:
  void add_fields(const JavaClass& java_class, const JavaClass& owner, bool is_reference,
                  LinkMap& map) const {
    for (const JavaField& field : vm_.declared_fields(owner)) {
      if (field.is_static || field.kind != JavaKind::reference) continue;
      if (field.offset == 0 || field.offset + references_.width() > java_class.fixed_bytes) {
        throw CorruptData(java_class.address,
                          fmt::format("its field {} lies outside its instances", field.name));
      }
      if (is_reference && field.name == "referent") {
        map.referent = field.offset;
      } else if (is_reference && field.name == "discovered") {
        map.discovered = field.offset;
      } else {
        map.fields.push_back(field.offset);
      }
    }
  }

  void add_chunk_links(const HeapObject& chunk, std::vector<HiddenLink>& links,
                       Findings& findings) const {
    Findings damage;
    damage.attempt("the frames of a stack chunk", [&] {
      scanners_.scan(Object(vm_, chunk.address), [&](const FrameReference& held) {
        links.push_back(
            {HiddenLink::Kind::stack, held.object, held.slot, "stack", held.conservative});
      });
    });
    // A dead chunk may return into code that is gone, and a running thread may be filling one.
    // The stacks of live threads are judged where those are read.
    for (Finding& finding : damage.list()) {
      finding.severity = Severity::note;
      findings.add(std::move(finding));
    }
  }

  const Vm& vm_;
  const References& references_;
  const ObjectDecoder& objects_;
  const LoaderGraph& loaders_;
  const JavaClass* mirrors_;
  const JavaClass* chunks_;
  ChunkScanners scanners_;
};

}  // namespace

std::vector<Root> roots_outside_heap(const Vm& vm, const RootOptions& options, Findings& findings) {
  std::vector<Root> roots;
  vm.loaders().add_roots(roots, findings);
  findings.attempt("the threads", [&] { add_platform_thread_roots(vm, options, roots, findings); });
  findings.attempt("the global references", [&] { add_global_roots(vm, roots, findings); });
  return roots;
}

std::unique_ptr<ObjectLinks> open_links(const Vm& vm) {
  return std::make_unique<HotSpotLinks>(vm);
}

}  // namespace vmcore::hotspot
