#pragma once

#include "native_image/heap/activity.hpp"
#include "native_image/image/instance_maps.hpp"
#include "vmcore/base/lazy.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::native_image {

class ChunkedHeap;
class ClassPath;
class CodeInfo;
class FieldTables;
class Headers;
class ThreadList;

/// Native Image's Runtime, and the owner of the parts that the back end's readers share.
class Vm final : public Runtime,
                 public Launch,
                 public ClassReader,
                 public ObjectReader,
                 public GarbageCollector {
 public:
  /// `image` must read the memory of `process`. Throws CorruptData if the classes cannot be found.
  Vm(std::unique_ptr<const Process> process, const Image& image, VmInfo info,
     std::unique_ptr<const ClassPath> class_path, Findings& findings);
  ~Vm() override;

  const Process& process() const override { return *process_; }
  const FieldTable& field_table() const override { return no_structures_; }
  Findings& findings() const override { return findings_; }
  const VmInfo& vm() const override { return info_; }

  CommandLine command_line() const override;
  std::vector<Setting> properties(Findings& findings) const override;

  const ClassTable& classes() const override { return hubs_.classes(); }
  const std::vector<JavaField>& declared_fields(const JavaClass& java_class) const override;
  std::vector<Slot> class_slots(const JavaClass& java_class, SlotState state) const override;
  const JavaClass* class_of_mirror(Address mirror) const override { return classes().at(mirror); }
  std::vector<const JavaClass*> interfaces(const JavaClass& java_class) const override {
    return hubs_.interfaces_of(java_class);
  }
  const JavaClass* element_class(const JavaClass& array) const override {
    return hubs_.element_class(array);
  }

  ReferenceFormat reference_format() const override;
  ObjectHeader read_header(Address object) const override;
  Value read_value(Address slot, JavaKind kind) const override;
  Address resolve(Address pointer, Address slot) const override;

  bool is_in_heap(Address address) const override;
  bool is_in_gc_pause() const override { return activity_.collection.has_value(); }
  std::optional<GcState> gc_state() const override { return activity_.collection; }
  const Heap& heap() const override;
  std::optional<std::uint64_t> max_heap_bytes() const override;

  const Image& image() const { return image_; }
  const ImageHeap& image_heap() const { return image_heap_; }
  const Hubs& hubs() const { return hubs_; }
  const ClassPath& class_path() const { return *class_path_; }
  const HeapActivity& activity() const { return activity_; }
  const Headers& headers() const;
  const InstanceMaps& maps() const;
  const CodeInfo& code() const;
  const ThreadList& thread_list() const;

  /// The object that a base-relative slot refers to, wherever it is now.
  Address reference(Address slot) const { return read_value(slot, JavaKind::reference).address(); }
  /// Null unless a valid object is there.
  const JavaClass* class_at(Address object) const;
  /// What the fields of `holder` refer to, as far as it is of a class whose name ends so.
  std::vector<Address> held_by(Address holder, std::string_view end_of_name) const;

 private:
  std::unique_ptr<const Process> process_;  // with all of the image heap in its memory
  Image image_;
  VmInfo info_;
  std::unique_ptr<const ClassPath> class_path_;
  Findings& findings_;
  FieldTable no_structures_;
  ImageHeap image_heap_;
  Hubs hubs_;
  std::unique_ptr<NativeNames> names_;
  HeapActivity activity_;
  Lazy<Headers> headers_;
  Lazy<InstanceMaps> maps_;
  Lazy<CodeInfo> code_;
  Lazy<ThreadList> thread_list_;
  Lazy<FieldTables> fields_;
  Lazy<ChunkedHeap> heap_;
  Lazy<ThreadReader> threads_;
  Lazy<ObjectLinks> links_;
  Lazy<Integrity> integrity_;
};

}  // namespace vmcore::native_image
