#include <algorithm>
#include <set>

#include "native_image/fields/sources.hpp"
#include "native_image/threads/thread_list.hpp"

namespace vmcore::native_image {
namespace {

class ThreadProbe {
 public:
  ThreadProbe(const Vm& vm, const JavaClass& type)
      : vm_(vm), type_(type), references_(declared_references(vm, type)) {
    const ThreadList& list = vm.thread_list();
    for (const IsolateThread& thread : list.threads()) {
      const Address object = list.object_of(thread);
      const JavaClass* own = vm.class_at(object);
      if (own != nullptr && own->is_subclass_of(type.name))
        samples_.push_back({object, thread.address});
    }
  }

  std::vector<JavaField> probe() && {
    add_reference("name", slot_holding("java.lang.String"));
    const std::uint32_t holder = slot_holding("java.lang.Thread$FieldHolder");
    add_reference("holder", holder);
    // The rest keep the order of the JDK's source, around the one plain Object, which is a lock.
    const std::uint32_t lock = slot_holding("java.lang.Object");
    const std::uint32_t locals = holder != 0 ? holder + kWord : lock - 4 * kWord;
    if (lock != 0) add_reference("parkBlocker", holder != 0 ? lock + kWord : lock - 2 * kWord);
    if (holds_only(locals, kLocals) && holds_only(locals + kWord, kLocals)) {
      add_reference("threadLocals", locals);
      add_reference("inheritableThreadLocals", locals + kWord);
    }
    const std::uint32_t id = add_record_and_id();
    if (holder == 0 && id != 0) add_state_of_java_17(id);
    return std::move(fields_);
  }

 private:
  static constexpr std::string_view kLocals = "java.lang.ThreadLocal$ThreadLocalMap";

  struct Sample {
    Address object;
    Address record;
  };

  /// So that one thread which is starting, or is damaged, costs no other its name.
  template <class Holds>
  bool holds_for_half(const Holds& holds) const {
    return !samples_.empty() && std::ranges::count_if(samples_, holds) * 2 >= std::ssize(samples_);
  }

  bool holds(const Sample& sample, std::uint32_t offset, std::string_view class_name) const {
    const JavaClass* held = vm_.class_at(vm_.reference(sample.object + offset));
    return held != nullptr && held->name == class_name;
  }

  bool holds_only(std::uint32_t offset, std::string_view class_name) const {
    return std::ranges::binary_search(references_, offset) &&
           holds_for_half([&](const Sample& each) {
             return !vm_.reference(each.object + offset) || holds(each, offset, class_name);
           });
  }

  std::uint32_t slot_holding(std::string_view class_name) const {
    const auto found = std::ranges::find_if(references_, [&](std::uint32_t offset) {
      return holds_for_half([&](const Sample& each) { return holds(each, offset, class_name); });
    });
    return found != references_.end() ? *found : 0;
  }

  void add(std::string name, std::uint32_t offset, JavaKind kind) {
    if (offset + size_of(kind) > type_.fixed_bytes) return;
    JavaField& field = fields_.emplace_back(field_at_offset(offset, kind));
    field.name = std::move(name);
    field.inferred = true;
  }

  void add_reference(std::string name, std::uint32_t offset) {
    if (std::ranges::binary_search(references_, offset))
      add(std::move(name), offset, JavaKind::reference);
  }

  /// The id is the first number after the VM's pointers that no two threads share.
  std::uint32_t add_record_and_id() {
    bool has_record = false;
    for (std::uint32_t offset = vm_.image().first_reference; offset < type_.fixed_bytes;
         offset += kWord) {
      if (std::ranges::binary_search(references_, offset)) continue;
      const auto word = [&](const Sample& each) { return vm_.image().word(each.object + offset); };
      std::set<std::uint64_t> distinct{0};
      const auto is_new = [&](const Sample& each) { return distinct.insert(word(each)).second; };
      if (has_record && std::ranges::count_if(samples_, is_new) * 2 > std::ssize(samples_)) {
        add("tid", offset, JavaKind::int64);
        return offset;
      }
      if (has_record ||
          !holds_for_half([&](const Sample& each) { return word(each) == each.record.value(); }))
        continue;
      has_record = true;
      add("isolateThread", offset, JavaKind::int64);
    }
    return 0;
  }

  /// The priority fills the gap after the header. The status is the first int after the longs, and
  /// two more lie between it and the booleans.
  void add_state_of_java_17(std::uint32_t id) {
    constexpr std::uint32_t kStatusBits = 0x7f5;
    for (std::uint32_t offset = id + kWord; offset < type_.fixed_bytes; offset += kWord) {
      const bool is_status = holds_for_half([&](const Sample& each) {
        const auto status = static_cast<std::uint32_t>(vm_.image().word(each.object + offset));
        return (status & 1) != 0 && (status & ~kStatusBits) == 0;
      });
      if (!is_status) continue;
      add("priority", vm_.image().first_field(), JavaKind::int32);
      add("threadStatus", offset, JavaKind::int32);
      add("daemon", offset + 3 * 4, JavaKind::boolean);
      return;
    }
  }

  const Vm& vm_;
  const JavaClass& type_;
  std::vector<std::uint32_t> references_;
  std::vector<Sample> samples_;
  std::vector<JavaField> fields_;
};

}  // namespace

std::vector<JavaField> probe_thread_fields(const Vm& vm, const JavaClass& thread) {
  return ThreadProbe(vm, thread).probe();
}

}  // namespace vmcore::native_image
