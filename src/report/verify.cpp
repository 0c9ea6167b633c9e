#include "vmcore/report/verify.hpp"

#include "vmcore/base/text.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {
namespace {

void add_referrer_rows(Table& table, std::string_view label, std::span<const PathStep> referrers) {
  for (const PathStep& each : referrers) {
    table.row({std::string(&each == referrers.data() ? label : ""),
               fmt::format("{}  {}, {}", each.address, each.java_class->name, each.via)});
  }
}

void write_referrers(JsonWriter& json, std::span<const PathStep> referrers) {
  json.objects("referrers", referrers, [&](const PathStep& each) {
    json.member("address", each.address);
    json.member("class", each.java_class->name);
    json.member("via", each.via);
  });
}

void write_wound(TextWriter& text, const Wound& wound, const ClassTable& classes) {
  text.blank();
  text.line("{}: {}{}{}", name_of(wound.severity), wound.kind,
            wound.address ? fmt::format(" at {}", wound.address) : "",
            wound.ended_process ? ", on which the process crashed" : "");
  text.paragraph(wound.message, 2);
  Table details("<<");
  if (!wound.found.empty()) {
    details.row({"found", fmt::format("{:02x}  |{}|", fmt::join(wound.found, " "),
                                      as_printable_ascii(wound.found))});
  }
  if (wound.overrun && wound.overrun->text)
    details.row({"as text", quote(*wound.overrun->text, kAll)});
  for (const HeapObject& before : wound.preceding) {
    details.row({&before == wound.preceding.data() ? "before it" : "",
                 fmt::format("{}  {}, {}", before.address, classes[before.class_id].name,
                             counted(before.bytes, "byte"))});
  }
  add_referrer_rows(details, "held by", wound.referrers);
  if (wound.overrun) add_referrer_rows(details, "array held by", wound.overrun->referrers);
  if (wound.follow_ons != 0)
    details.row({"explains", counted(wound.follow_ons, "further bad reference or header",
                                     "further bad references or headers")});
  details.write(text, 2);
}

void write_heap_object(JsonWriter& json, const HeapObject& object, const ClassTable& classes) {
  json.member("address", object.address);
  json.member("class", classes[object.class_id].name);
  json.member("bytes", object.bytes);
}

void write_wound(JsonWriter& json, const Wound& wound, const ClassTable& classes) {
  json.member("kind", wound.kind);
  json.member("severity", name_of(wound.severity));
  json.member("check", wound.check);
  json.reference("address", wound.address);
  json.reference("object", wound.object);
  write_class_name(json, "class", wound.java_class);
  json.member("field", wound.field);
  json.member("found", fmt::format("{:02x}", fmt::join(wound.found, "")));
  json.member("message", wound.message);
  json.objects("preceding", wound.preceding,
               [&](const HeapObject& each) { write_heap_object(json, each, classes); });
  json.member("follow_ons", wound.follow_ons);
  json.member("ended_process", wound.ended_process);
  json.reference("moved_to", wound.moved_to);
  write_referrers(json, wound.referrers);
  json.key("overrun");
  if (!wound.overrun) return json.null();
  json.object([&] {
    write_heap_object(json, wound.overrun->array, classes);
    json.member("length", wound.overrun->length);
    json.member("text", wound.overrun->text);
    json.reference("moved_to", wound.overrun->moved_to);
    write_referrers(json, wound.overrun->referrers);
  });
}

}  // namespace

void write_text(TextWriter& text, const Verification& result, std::uint64_t top) {
  text.line("Verdict: {}{}", name_of(result.verdict),
            result.wounds.empty() ? ""
                                  : fmt::format(", {}{}", result.has_more_wounds ? "at least " : "",
                                                counted(result.wounds.size(), "finding")));
  text.blank();
  Table checks("<><");
  checks.row({"check", "examined", "verdict"});
  for (const CheckResult& check : result.checks) {
    checks.row({std::string(check.name), with_commas(check.examined),
                std::string(name_of(check.verdict))});
  }
  checks.write(text);
  for (const Wound& wound : first_of(result.wounds, top)) write_wound(text, wound, *result.classes);
  text.omitted(top, result.wounds.size());
}

void write_json(JsonWriter& json, const Verification& result, std::uint64_t top) {
  json.member("verdict", name_of(result.verdict));
  json.objects("checks", result.checks, [&](const CheckResult& check) {
    json.member("name", check.name);
    json.member("verdict", name_of(check.verdict));
    json.member("examined", check.examined);
  });
  json.objects("findings", first_of(result.wounds, top),
               [&](const Wound& wound) { write_wound(json, wound, *result.classes); });
  json.member("more_findings", result.has_more_wounds);
}

}  // namespace vmcore::report
