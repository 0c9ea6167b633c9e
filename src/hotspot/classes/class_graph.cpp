#include "hotspot/classes/class_graph.hpp"

#include <unordered_set>

#include "hotspot/classes/archived_classes.hpp"
#include "hotspot/classes/klass_reader.hpp"
#include "hotspot/objects/references.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

class ClassGraphReader {
 public:
  explicit ClassGraphReader(const Vm& vm)
      : vm_(vm),
        fields_(vm.capability("classes")),
        klasses_(vm, fields_),
        first_klass_(fields_.member("ClassLoaderData::_klasses")),
        next_klass_(fields_.member("Klass::_next_link")),
        klass_loader_data_(fields_.member("Klass::_class_loader_data")),
        loader_(fields_, "ClassLoaderData::_class_loader"),
        mirror_(fields_, "Klass::_java_mirror"),
        is_anonymous_(fields_.optional_member("ClassLoaderData::_is_unsafe_anonymous")) {}

  std::unique_ptr<ClassTable> read() {
    damaged_lists_ |= !vm_.findings().attempt(
        "the list of class loaders", [&] { read_loaders(); }, FindingKind::bad_loader_list);
    read_subclass_tree();
    if (classes_.empty()) {
      const std::vector<Finding> causes = vm_.findings().list();
      throw InputError(
          FindingKind::no_classes,
          fmt::format("no class can be read from this core ({})",
                      causes.empty() ? "the VM had not started" : causes.front().message));
    }
    vm_.findings().attempt("the archived classes", [&] {
      for (JavaClass& archived : find_archived_classes(vm_, klasses_, *table_))
        add(std::move(archived));
    });
    link_superclasses();
    vm_.log()("classes: {}", table_->size());
    return std::move(table_);
  }

 private:
  void add(JavaClass java_class) { classes_.push_back(&table_->add(std::move(java_class))); }

  void read_loaders() {
    ChainGuard guard("the list", Limits::kClasses);
    const Member next = fields_.member("ClassLoaderData::_next");
    for (StructPtr data = fields_.static_pointer("ClassLoaderDataGraph::_head");
         guard.visit(data.address()); data = data.follow(next)) {
      const bool whole = vm_.findings().attempt(
          fmt::format("the classes of the loader data at {}", data.address()),
          [&] { read_loader(data); }, FindingKind::bad_class_list);
      damaged_lists_ = damaged_lists_ || !whole;
      loader_data_.insert(data.address());
      // The boot loader came first, so it is last.
      if (!data.pointer(next) && loader_of(data)) {
        throw CorruptData(data.address_of(next),
                          fmt::format("it ends at {}, before the boot loader", data.address()));
      }
    }
  }

  void read_loader(const StructPtr& data) {
    table_->add_loader(loader_of(data));
    for (StructPtr klass = data.follow(first_klass_); class_guard_.visit(klass.address());
         klass = klass.follow(next_klass_)) {
      // This also validates the list's offsets where they come from the supplement.
      if (klass.pointer(klass_loader_data_) != data.address()) {
        throw CorruptData(klass.address(),
                          fmt::format("{} is not a class of that loader", klass.address()));
      }
      read_class(klass, data);
    }
  }

  Address loader_of(const StructPtr& data) const {
    Address loader;
    vm_.findings().attempt("a class loader", [&] { loader = loader_.read(vm_, data); });
    return loader;
  }

  void read_class(const StructPtr& klass, const StructPtr& data) {
    vm_.findings().attempt("a class", [&] {
      // The VM links a class into its list before it has filled it in.
      if (!klass.pointer(name_)) return;
      JavaClass java_class = klasses_.read(klass.address());
      java_class.loader = loader_of(data);
      vm_.findings().attempt("a class's mirror", [&] {
        java_class.mirror = java_class.statics_base = mirror_.read(vm_, klass);
        java_class.loaded = java_class.mirror && klasses_.is_defined(java_class);
        if (is_anonymous_ && !java_class.is_array && data.integer(*is_anonymous_) != 0) {
          java_class.hidden = true;
          java_class.name += klasses_.anonymous_suffix(java_class);
        }
      });
      add(std::move(java_class));
    });
  }

  /// Takes in a class that no list has, unless its loader is being unloaded.
  void adopt(const StructPtr& klass) {
    const StructPtr data = klass.follow(klass_loader_data_);
    if (!damaged_lists_ && !loader_data_.contains(data.address())) return;
    read_class(klass, data);
    if (damaged_lists_ || table_->at(klass.address()) == nullptr) return;
    vm_.findings().add(
        {FindingKind::bad_class_list, Severity::corrupt, data.address(),
         fmt::format("the list of classes of the loader data at {} ends early", data.address())});
  }

  /// A second way to the classes, which shows a broken link and gets past it. It misses some
  /// array classes.
  void read_subclass_tree() {
    const Member subclass = fields_.member("Klass::_subklass");
    const Member sibling = fields_.member("Klass::_next_sibling");
    std::vector<Address> pending;
    std::unordered_set<Address> seen;
    const auto visit = [&](Address klass) {
      if (klass && seen.size() < Limits::kClasses && seen.insert(klass).second)
        pending.push_back(klass);
    };
    for (const JavaClass* known : classes_) visit(known->address);
    while (!pending.empty()) {
      const StructPtr klass = vm_.at(pending.back());
      pending.pop_back();
      vm_.findings().attempt("the tree of subclasses", [&] {
        if (table_->at(klass.address()) == nullptr) adopt(klass);
        if (table_->at(klass.address()) == nullptr) return;
        visit(klass.pointer(subclass));
        visit(klass.pointer(sibling));
        if (damaged_lists_) visit(klasses_.super_of(klass.address()));
      });
    }
  }

  /// Leaves no cycle, so users may follow `super` without a guard.
  void link_superclasses() {
    const JavaClass* object = table_->boot_class("java.lang.Object");
    if (object != nullptr && object->is_array) object = nullptr;
    for (JavaClass* java_class : classes_) {
      // The VM has String[] extend Object[]; Java does not.
      if (java_class->is_array) {
        java_class->super = object;
        continue;
      }
      vm_.findings().attempt("a superclass", [&] {
        const Address address = klasses_.super_of(java_class->address);
        const JavaClass* super = table_->at(address);
        std::uint64_t depth = 0;
        const JavaClass* ancestor = super;
        for (; ancestor != nullptr && ancestor != java_class && depth < Limits::kClassDepth;
             ++depth) {
          ancestor = ancestor->super;
        }
        if (ancestor == nullptr && super != nullptr && !super->is_array) java_class->super = super;
        if (address && java_class->super == nullptr && java_class->loaded) {
          throw CorruptData(java_class->address, fmt::format("{} cannot be the superclass of {}",
                                                             address, java_class->name));
        }
      });
    }
  }

  const Vm& vm_;
  Capability fields_;
  KlassReader klasses_;
  Member name_ = fields_.member("Klass::_name");
  Member first_klass_;
  Member next_klass_;
  Member klass_loader_data_;
  RootField loader_;
  RootField mirror_;
  std::optional<Member> is_anonymous_;

  std::unique_ptr<ClassTable> table_ = std::make_unique<ClassTable>();
  std::vector<JavaClass*> classes_;
  ChainGuard class_guard_{"the list of classes", Limits::kClasses};
  std::unordered_set<Address> loader_data_;
  bool damaged_lists_ = false;
};

}  // namespace

std::unique_ptr<ClassTable> read_class_graph(const Vm& vm) {
  // Without their names the archived classes cannot be read, and a healthy heap would look corrupt.
  for (const Finding& each : vm.findings().list()) {
    if (each.kind == FindingKind::missing_archive)
      throw InputError(FindingKind::missing_archive, each.message);
  }
  return ClassGraphReader(vm).read();
}

}  // namespace vmcore::hotspot
