#include "vmcore/analysis/describe.hpp"

#include "vmcore/model/collections.hpp"

namespace vmcore {

Referent Describer::referent(Address object, std::string_view holder) const {
  Referent referent;
  if (!object) return referent;
  findings_.attempt(fmt::format("what {} refers to", holder), [&] {
    const Object target(runtime_, object);
    referent.java_class = &target.java_class();
    referent.boxed = unbox(target);
    if (referent.java_class->name != "java.lang.String") return;
    if (!strings_) strings_.emplace(runtime_);
    if (strings_->is_string(target))
      referent.text = strings_->text(target, Limits::kValueCharacters);
  });
  return referent;
}

NamedValue Describer::value(std::string name, std::string type, Value value) const {
  NamedValue described{std::move(name), std::move(type), value};
  if (value.kind == JavaKind::reference)
    described.referent = referent(value.address(), described.name);
  return described;
}

}  // namespace vmcore
