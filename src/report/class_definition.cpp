#include "report/class_definition.hpp"

#include "vmcore/model/method.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore::report {
namespace {

std::vector<std::string_view> modifiers_of(const MethodState& method) {
  // By their bits.
  constexpr auto kModifiers = std::to_array<std::string_view>(
      {"public", "private", "protected", "static", "final", "synchronized", "bridge", "", "native",
       "", "abstract", "strictfp", "synthetic"});
  std::vector<std::string_view> words;
  for (std::size_t bit = 0; bit < kModifiers.size(); ++bit) {
    if ((method.access >> bit & 1) != 0 && !kModifiers.at(bit).empty())
      words.push_back(kModifiers.at(bit));
  }
  return words;
}

std::string declaration_of(const MethodState& method) {
  const auto type = [](std::string_view descriptor) {
    return descriptor == "V" ? "void" : source_name(type_of_descriptor(descriptor));
  };
  std::vector<std::string> parameters = parameter_descriptors(method.descriptor);
  for (std::string& each : parameters) each = type(each);
  std::string words;
  for (const std::string_view word : modifiers_of(method)) words.append(word) += ' ';
  return fmt::format("{}{} {}({})", words,
                     type(method.descriptor.substr(method.descriptor.find(')') + 1)), method.name,
                     fmt::join(parameters, ", "));
}

/// A native method's wrapper has no tier.
std::string compiled_state_of(const MethodState& method) {
  std::string state = !method.compiled_tier ? "not compiled"
                      : *method.compiled_tier == 0
                          ? "compiled wrapper"
                          : fmt::format("compiled, tier {}", *method.compiled_tier);
  if (method.osr_tier) state += fmt::format("; a loop is compiled, tier {}", *method.osr_tier);
  return state;
}

template <class Visit>
void for_each_constant(const ConstantPool& pool, const Visit& visit) {
  for (std::size_t index = 0; index < pool.entries().size(); ++index) {
    if (const PoolTag tag = pool.entries()[index].tag; tag != PoolTag::unused)
      visit(index, name_of(tag), pool.describe(index));
  }
}

}  // namespace

void write_state(TextWriter& text, const ClassDetail& detail) {
  constexpr std::array kStates{"loaded, but not linked or initialized",
                               "linked, but not initialized", "being initialized", "initialized",
                               "its initialization failed"};
  if (!detail.state) return;
  text.line("  {}{}", kStates.at(static_cast<std::size_t>(detail.state->initialization)),
            detail.state->redefined ? "; redefined by an agent or a debugger" : "");
}

void write_methods(TextWriter& text, const ClassDetail& detail) {
  if (!detail.state) return;
  const std::vector<MethodState>& methods = detail.state->methods;
  if (!methods.empty()) text.line("Methods");
  for (std::size_t i = 0; i < methods.size(); ++i) {
    text.line("  {}  [{}]", declaration_of(methods[i]), compiled_state_of(methods[i]));
    if (i >= detail.code.size()) continue;
    for (const auto& [bci, mnemonic, operands] : detail.code[i])
      text.line("  {:5}: {}{}{}", bci, mnemonic, operands.empty() ? "" : " ", operands);
  }
  if (!detail.pool) return;
  text.line("Constant pool");
  for_each_constant(*detail.pool, [&](std::size_t index, auto kind, const std::string& value) {
    text.line("  {:>6} = {:18} {}", fmt::format("#{}", index), kind, value);
  });
}

void write_definition(JsonWriter& json, const ClassDetail& detail) {
  const std::optional<ClassState>& state = detail.state;
  json.text_or_null("state", state ? name_of(state->initialization) : "");
  json.member("redefined", state ? std::optional(state->redefined) : std::nullopt);
  if (!state) return json.key("methods").null();
  std::size_t next = 0;
  json.objects("methods", state->methods, [&](const MethodState& method) {
    json.member("name", method.name);
    json.member("descriptor", method.descriptor);
    json.member("address", method.address);
    json.values("modifiers", modifiers_of(method));
    json.member("compiled", method.compiled_tier.has_value());
    json.member("tier", method.compiled_tier);
    json.member("osr_tier", method.osr_tier);
    if (next == detail.code.size()) return;
    json.objects("bytecode", detail.code[next++], [&](const ListedBytecode& each) {
      json.member("bci", each.bci);
      json.member("mnemonic", each.mnemonic);
      json.member("operands", each.operands);
    });
  });
  if (!detail.pool) return;
  json.key("constant_pool").array([&] {
    for_each_constant(*detail.pool, [&](std::size_t index, auto kind, const std::string& value) {
      json.object([&] {
        json.member("index", index);
        json.member("kind", kind);
        json.member("value", value);
      });
    });
  });
}

}  // namespace vmcore::report
