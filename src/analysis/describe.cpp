#include "vmcore/analysis/describe.hpp"

#include "vmcore/model/collections.hpp"
#include "vmcore/model/display.hpp"

namespace vmcore {

std::optional<std::string> try_display(const Object& object) {
  std::optional<std::string> text;
  Findings().attempt("its value", [&] { text = display_text(object); });
  return text;
}

Referent Describer::referent(Address object, std::string_view holder) const {
  Referent referent;
  if (!object) return referent;
  findings_.attempt(fmt::format("what {} refers to", holder), [&] {
    const Object target(runtime_, object);
    referent.java_class = &target.java_class();
    referent.boxed = unbox(target);
    if (referent.java_class->name != "java.lang.String") {
      if (!referent.boxed) referent.display = try_display(target);
      return;
    }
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
