#include "openj9/classes/class_segments.hpp"

#include "openj9/classes/class_reader.hpp"
#include "openj9/limits.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

class SegmentWalk {
 public:
  explicit SegmentWalk(const Vm& vm) : vm_(vm), fields_(vm.capability("segments")), reader_(vm) {}

  std::unique_ptr<ClassTable> run() {
    const StructPtr list = vm_.java_vm().follow(fields_.member("J9JavaVM::classMemorySegments"));
    StructPtr segment = list.follow(fields_.member("J9MemorySegmentList::nextSegment"));
    const Member next = fields_.member("J9MemorySegment::nextSegment");
    const Member type = fields_.member("J9MemorySegment::type");
    const std::int64_t of_classes = fields_.constant("J9MemorySegment::MEMORY_TYPE_RAM_CLASS");
    vm_.findings().attempt("the class segments", [&] {
      for (ChainGuard guard("the list of class segments", Limits::kClasses);
           guard.visit(segment.address()); segment = segment.follow(next)) {
        if ((segment.integer(type) & of_classes) == 0) continue;
        vm_.findings().attempt(fmt::format("the class segment at {}", segment.address()),
                               [&] { read_segment(segment); });
      }
    });
    for (const ReadClass& each : read_) {
      vm_.findings().attempt(fmt::format("the superclass of {}", each.java_class->name),
                             [&] { link(*each.java_class, each.depth); });
    }
    return std::move(table_);
  }

 private:
  struct ReadClass {
    JavaClass* java_class;
    std::uint64_t depth;
  };

  /// A segment's first word starts the chain of its classes.
  void read_segment(const StructPtr& segment) {
    const Member next = fields_.member("J9Class::nextClassInSegment");
    for (StructPtr each =
             segment.follow(fields_.member("J9MemorySegment::heapBase")).follow_element(0);
         classes_.visit(each.address()); each = each.follow(next)) {
      reader_.require_class(each);
      checked_count(name_bytes_, J9Limits::kClassNameBytes, each.address(),
                    "the size of all class names");
      vm_.findings().attempt(fmt::format("the class at {}", each.address()), [&] {
        if (reader_.is_frozen(each)) return;
        const std::uint64_t depth = reader_.depth_of(each);
        JavaClass& added = table_->add(reader_.read(each));
        name_bytes_ += static_cast<std::int64_t>(added.name.size());
        table_->add_loader(added.loader);
        read_.push_back({&added, depth});
      });
    }
  }

  /// Depths fall by one from class to superclass, so no chain of them can loop.
  void link(JavaClass& java_class, std::uint64_t depth) const {
    if (depth == 0) return;
    const Address address = reader_.superclass_of(vm_.at(java_class.address), depth);
    const JavaClass* super = table_->at(address);
    if (super == nullptr || read_[super->id].depth != depth - 1) {
      throw CorruptData(java_class.address,
                        fmt::format("no class of depth {} is known at {}", depth - 1, address));
    }
    java_class.super = super;
  }

  const Vm& vm_;
  Capability fields_;
  ClassReader reader_;
  ChainGuard classes_{"the chain of classes", Limits::kClasses};
  std::unique_ptr<ClassTable> table_ = std::make_unique<ClassTable>();
  std::vector<ReadClass> read_;  // by id
  std::int64_t name_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ClassTable> read_class_segments(const Vm& vm) {
  return SegmentWalk(vm).run();
}

std::vector<const JavaClass*> read_interfaces(const Vm& vm, const JavaClass& java_class) {
  const Capability fields = vm.capability("hierarchy");
  std::vector<const JavaClass*> interfaces;
  ChainGuard guard("the list of interfaces", Limits::kTableEntries);
  for (StructPtr entry = vm.at(java_class.address).follow(fields.member("J9Class::iTable"));
       guard.visit(entry.address()); entry = entry.follow(fields.member("J9ITable::next"))) {
    const Address address = entry.pointer(fields.member("J9ITable::interfaceClass"));
    const JavaClass* found = vm.classes().at(address);
    if (found == nullptr) {
      throw CorruptData(entry.address(), fmt::format("no interface is known at {}", address));
    }
    // An interface's list starts with itself.
    if (found != &java_class) interfaces.push_back(found);
  }
  return interfaces;
}

}  // namespace vmcore::openj9
