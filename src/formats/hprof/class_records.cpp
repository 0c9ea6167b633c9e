#include <algorithm>

#include "formats/hprof/metadata.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hprof {
namespace {

class ClassWriter {
 public:
  explicit ClassWriter(Metadata& metadata)
      : out_(metadata),
        runtime_(metadata.runtime),
        keeps_hidden_suffix_(runtime_.vm().major >=
                             runtime_.field_table()
                                 .find_constant("Quirk::heap_dumps_have_hidden_suffix_since")
                                 .value_or(0)) {
    const JavaClass* mirrors = runtime_.classes().boot_class("java.lang.Class");
    out_.findings.attempt("the fields of class java.lang.Class", [&] {
      if (mirrors != nullptr && find_instance_field(runtime_, *mirrors, "init_lock") != nullptr)
        init_lock_name_ = "init_lock";
    });
  }

  void write(const JavaClass& type, const ClassShape& shape) {
    const std::uint64_t name = out_.names.id_of(internal_name(type));
    out_.loads.record(Tag::load_class, 4 + kIdBytes + 4 + kIdBytes)
        .u4(serial_of(type))
        .id(shape.id)
        .u4(kNoTrace)
        .u8(name);

    const Held held = read_held(type, shape);
    std::uint64_t bytes = 7 * kIdBytes + 4 + 4 + 3 * 2 + shape.fields.size() * (kIdBytes + 1);
    for (const Static& each : held.statics) bytes += kIdBytes + 1 + size_of(each.value.kind);
    BigEndianWriter entry = out_.segments.entry(Entry::class_dump, bytes);
    entry.id(shape.id).u4(kNoTrace).id(shape.super != nullptr ? shape.super->id : Address());
    entry.id(checked(type, type.loader)).id(held.signers).id(held.protection_domain);
    entry.u8(0).u8(0);  // reserved
    // The VM gives the size in the file, and readers then work out the true one from static fields,
    // which redacting zeroes.
    entry.u4(type.is_array ? 0 : (out_.options.redact ? type.fixed_bytes : shape.value_bytes));
    entry.u2(0);  // of constants: the VM lists none
    entry.u2(held.statics.size());
    for (const auto& [field, value] : held.statics) {
      entry.u8(field).u1(type_code(value.kind));
      for (unsigned left = size_of(value.kind); left-- != 0;) entry.u1(value.bits >> (8 * left));
    }
    entry.u2(shape.fields.size());
    for (const JavaField* field : shape.fields)
      entry.u8(out_.names.id_of(field->name)).u1(type_code(field->kind));
  }

 private:
  struct Static {
    std::uint64_t name = 0;
    Value value;
  };
  struct Held {
    std::vector<Static> statics;
    Address signers;
    Address protection_domain;
  };

  /// "a.B$$Lambda/0x7f12" is "a/B$$Lambda+0x7f12" to the VM.
  std::string internal_name(const JavaClass& type) const {
    std::string name = type.name;
    if (const std::size_t slash = name.find('/'); slash != std::string::npos) {
      name[slash] = '+';
      if (!keeps_hidden_suffix_) name.erase(slash, name.find(';', slash) - slash);
    }
    std::ranges::replace(name, '.', '/');
    return name;
  }

  Address checked(const JavaClass& holder, Address target) const {
    const Contents& contents = out_.contents;
    if (contents.written.contains(target)) return target;
    if (contents.is_dangling(target) && !contents.has_gaps) {
      out_.findings.add({FindingKind::bad_reference, Severity::inconclusive, holder.mirror,
                         fmt::format("class {} refers to {}, where no object is; the file has "
                                     "null there",
                                     holder.name, target)});
    }
    return {};
  }

  Held read_held(const JavaClass& type, const ClassShape& shape) const {
    Held held;
    for (const JavaField* field : shape.statics) {
      Value value{field->kind};
      const bool is_reference = field->kind == JavaKind::reference;
      if (type.statics_base && (is_reference || !out_.options.redact)) {
        out_.findings.attempt("a static field",
                              [&] { value = static_value(runtime_, type, *field); });
      }
      if (is_reference) value.bits = checked(type, value.address()).value();
      held.statics.push_back({out_.names.id_of(field->name), value});
    }
    if (type.is_array) return held;
    out_.findings.attempt(fmt::format("the slots of class {}", type.name), [&] {
      for (const Slot& slot : runtime_.class_reader().class_slots(type, SlotState::slots)) {
        const Address object = checked(type, slot.referent);
        if (slot.name == "signers") held.signers = object;
        if (slot.name == "protection_domain") held.protection_domain = object;
        // The VM shows these as statics, so that what the constant pool holds has a holder.
        const Value value{JavaKind::reference, object.value()};
        if (object && slot.name == "resolved_references")
          held.statics.push_back({out_.names.id_of("<resolved_references>"), value});
        if (object && slot.name == "init_lock")
          held.statics.push_back({out_.names.id_of(init_lock_name_), value});
      }
    });
    return held;
  }

  Metadata& out_;
  const Runtime& runtime_;
  bool keeps_hidden_suffix_;
  std::string init_lock_name_ = "<init_lock>";  // the VM's dumps use its name for the field
};

}  // namespace

void write_classes(Metadata& metadata) {
  ClassWriter writer(metadata);
  for (const JavaClass& each : metadata.runtime.classes()) {
    const ClassShape& shape = metadata.shapes[each.id];
    if (!shape.id) continue;
    writer.write(each, shape);
    ++metadata.counts.classes;
  }
}

}  // namespace vmcore::hprof
