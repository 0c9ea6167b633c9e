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

void write_defect(TextWriter& text, const Defect& defect, const ClassTable& classes) {
  text.blank();
  text.line("{}: {}{}{}", name_of(defect.severity), name_of(defect.kind),
            defect.address ? fmt::format(" at {}", defect.address) : "",
            defect.ended_process ? ", on which the process crashed" : "");
  text.paragraph(defect.message, 2);
  Table details("<<");
  if (!defect.found.empty()) {
    details.row({"found", fmt::format("{:02x}  |{}|", fmt::join(defect.found, " "),
                                      as_printable_ascii(defect.found))});
  }
  if (defect.overrun && defect.overrun->text)
    details.row({"as text", quote(*defect.overrun->text, kAll)});
  for (const HeapObject& before : defect.preceding) {
    details.row({&before == defect.preceding.data() ? "before it" : "",
                 fmt::format("{}  {}, {}", before.address, classes[before.class_id].name,
                             counted(before.bytes, "byte"))});
  }
  add_referrer_rows(details, "held by", defect.referrers);
  if (defect.overrun) add_referrer_rows(details, "array held by", defect.overrun->referrers);
  if (defect.follow_ons != 0)
    details.row({"explains", counted(defect.follow_ons, "further bad reference or header",
                                     "further bad references or headers")});
  details.write(text, 2);
}

void write_heap_object(JsonWriter& json, const HeapObject& object, const ClassTable& classes) {
  json.member("address", object.address);
  json.member("class", classes[object.class_id].name);
  json.member("bytes", object.bytes);
}

void write_defect(JsonWriter& json, const Defect& defect, const ClassTable& classes) {
  json.member("kind", name_of(defect.kind));
  json.member("severity", name_of(defect.severity));
  json.member("check", defect.check);
  json.reference("address", defect.address);
  json.reference("object", defect.object);
  write_class_name(json, "class", defect.java_class);
  json.member("field", defect.field);
  json.member("found", fmt::format("{:02x}", fmt::join(defect.found, "")));
  json.member("message", defect.message);
  json.objects("preceding", defect.preceding,
               [&](const HeapObject& each) { write_heap_object(json, each, classes); });
  json.member("follow_ons", defect.follow_ons);
  json.member("ended_process", defect.ended_process);
  json.reference("moved_to", defect.moved_to);
  write_referrers(json, defect.referrers);
  json.key("block");
  if (const std::optional<DamagedBlock>& block = defect.block) {
    json.object([&] {
      json.member("address", block->address);
      json.reference("before", block->before);
      json.member("before_bytes", block->before_bytes);
      json.reference("owner", block->owner);
      write_class_name(json, "owner_class", block->owner_class);
    });
  } else {
    json.null();
  }
  json.key("overrun");
  if (!defect.overrun) return json.null();
  json.object([&] {
    write_heap_object(json, defect.overrun->array, classes);
    json.member("length", defect.overrun->length);
    json.member("text", defect.overrun->text);
    json.reference("moved_to", defect.overrun->moved_to);
    write_referrers(json, defect.overrun->referrers);
  });
}

}  // namespace

void write_text(TextWriter& text, const Verification& result, std::uint64_t top) {
  text.line("Verdict: {}{}", name_of(result.verdict),
            result.defects.empty()
                ? ""
                : fmt::format(", {}{}", result.has_more_defects ? "at least " : "",
                              counted(result.defects.size(), "finding")));
  text.blank();
  Table checks("<><");
  checks.row({"check", "examined", "verdict"});
  for (const CheckResult& check : result.checks) {
    checks.row({std::string(check.name), with_commas(check.examined),
                std::string(name_of(check.verdict))});
  }
  checks.write(text);
  for (const Defect& defect : first_of(result.defects, top))
    write_defect(text, defect, *result.classes);
  text.omitted(top, result.defects.size());
}

void write_json(JsonWriter& json, const Verification& result, std::uint64_t top) {
  json.member("verdict", name_of(result.verdict));
  json.objects("checks", result.checks, [&](const CheckResult& check) {
    json.member("name", check.name);
    json.member("verdict", name_of(check.verdict));
    json.member("examined", check.examined);
  });
  json.objects("findings", first_of(result.defects, top),
               [&](const Defect& defect) { write_defect(json, defect, *result.classes); });
  json.member("more_findings", result.has_more_defects);
}

}  // namespace vmcore::report
