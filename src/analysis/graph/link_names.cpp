#include "analysis/graph/link_names.hpp"

#include "analysis/graph/object_scan.hpp"
#include "model/reference_decoder.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore {
namespace {

std::string name_hidden_link(const Runtime& runtime, const HeapObject& holder,
                             const HiddenLink& link) {
  if (link.kind != HiddenLink::Kind::static_field) return fmt::format("<{}>", link.name);
  const JavaClass* owner = mirrored_class(runtime, holder);
  return fmt::format("{}{}.{}", kStaticPrefix, owner != nullptr ? owner->name : "?", link.name);
}

}  // namespace

std::string name_link(const Runtime& runtime, const HeapObject& holder, const Link& link) {
  if (link.hidden != nullptr) return name_hidden_link(runtime, holder, *link.hidden);
  if (link.offset == 0) return "<class>";
  const JavaClass& type = runtime.classes()[holder.class_id];
  if (type.is_array) return fmt::format("[{}]", element_index(type, link.offset).value_or(0));
  std::string name = fmt::format("<offset {}>", link.offset);
  // Only a name is lost if this fails.
  Findings().attempt("a field", [&] {
    for (const JavaField* field : instance_fields(runtime, type)) {
      if (field->offset == link.offset) name = field->name;
    }
  });
  return name;
}

PathStep step_at(const HeapGraph& graph, Address object, std::string via) {
  const HeapObject header = object_at(graph, object);
  return {object, &graph.runtime().classes()[header.class_id], std::move(via),
          mirrored_class(graph.runtime(), header)};
}

std::string describe(const Root& root) {
  const std::string where = root.method.empty() ? "" : " in " + root.method;
  switch (root.kind) {
    case RootKind::system_class:
      return "class " + root.owner;
    case RootKind::frame:
      return fmt::format("frame of thread \"{}\"{}", root.owner, where);
    case RootKind::virtual_thread:
      return fmt::format("frame of virtual thread \"{}\"{}", root.owner, where);
    case RootKind::thread:
      return fmt::format("thread \"{}\"", root.owner);
    case RootKind::monitor:
      return fmt::format("monitor of thread \"{}\"{}", root.owner, where);
    case RootKind::jni_local:
      return fmt::format("JNI local of thread \"{}\"", root.owner);
    case RootKind::jni_global:
      return root.strength == Strength::strong ? "JNI global" : "weak JNI global";
    case RootKind::vm:
      break;
  }
  return fmt::format("the VM ({})", root.owner);
}

}  // namespace vmcore
