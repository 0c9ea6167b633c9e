#include "cli/invocation.hpp"
#include "vmcore/model/field_path.hpp"
#include "vmcore/report/address.hpp"

namespace vmcore::cli {
namespace {

void answer_with_value(Invocation& call, const NamedValue& value) {
  call.answer_with(
      [&](report::TextWriter& text) {
        text.line("{} = {}", value.name, report::show_value(value));
      },
      [&](report::JsonWriter& json) { report::write_value_members(json, value); });
}

void run_inspect(Invocation& call) {
  constexpr std::uint64_t kDeepest = 100;
  const std::uint64_t depth =
      call.has("depth") ? count_argument(call.option("depth"), "--depth") : 1;
  if (depth == 0 || depth > kDeepest)
    throw UsageError(FindingKind::bad_number, fmt::format("--depth takes 1 to {}", kDeepest));
  const std::string& place = call.arguments()[1];
  const bool is_path = !parse_address(place) && place.find_first_of(".[") != std::string::npos;
  const Value value = is_path ? value_at_path(call.runtime(), place)
                              : Value{JavaKind::reference, address_argument(place, "ADDR").value()};
  if (is_path && (value.kind != JavaKind::reference || !value.address()))
    return answer_with_value(call, {place, std::string(name_of(value.kind)), value});
  call.answer(inspect(call.runtime(), value.address(), call.findings()), call.top(100), depth);
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .topic = Topic::objects,
          .arguments = "CORE ADDR",
          .summary = "one object's fields or elements",
          .details =
              "Shows the object that starts at ADDR: its fields, an array's elements, a "
              "collection's items, and the value of a String, an enum, a date and their like. ADDR "
              "may also be a path from a static or an address, such as com.acme.Cache.INSTANCE.map "
              "or '0xfe012a48.orders[3]'.",
          .example = "core.1234 com.acme.Cache.INSTANCE.map --depth 2",
          .options = {kTopOption, {"depth", "N", "show a tree, N objects deep"}},
          .run = run_inspect,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
