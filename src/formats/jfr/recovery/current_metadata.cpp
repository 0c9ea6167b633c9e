#include "formats/jfr/element.hpp"
#include "formats/jfr/recovery/salvage.hpp"

namespace vmcore::jfr {
namespace {

/// Makes elements whose strings live as long as the schema does.
struct TypeElements {
  Schema& strings;

  std::string_view number(std::int64_t value) const { return strings.keep(fmt::to_string(value)); }

  void annotate(Element& element, const std::vector<FlightRecorder::Annotation>& all) const {
    for (const FlightRecorder::Annotation& each : all) {
      Element annotation{"annotation", {{"class", number(each.type)}}};
      if (each.value) annotation.attributes.emplace_back("value", strings.keep(*each.value));
      element.children.push_back(std::move(annotation));
    }
  }

  Element of(const FlightRecorder::Field& field) const {
    Element element{"field", {{"name", strings.keep(field.name)}, {"class", number(field.type)}}};
    if (field.is_array) element.attributes.emplace_back("dimension", "1");
    if (field.is_key) element.attributes.emplace_back("constantPool", "true");
    annotate(element, field.annotations);
    return element;
  }

  Element of(const FlightRecorder::Type& type) const {
    Element element{"class", {{"name", strings.keep(type.name)}, {"id", number(type.id)}}};
    if (!type.super_type.empty())
      element.attributes.emplace_back("superType", strings.keep(type.super_type));
    for (const FlightRecorder::Field& field : type.fields) element.children.push_back(of(field));
    annotate(element, type.annotations);
    return element;
  }
};

std::vector<std::uint8_t> with_new_types(std::vector<std::uint8_t> metadata, const Schema& known,
                                         const FlightRecorder& recorder, Findings& findings) {
  std::vector<FlightRecorder::Type> types;
  findings.attempt("the event types", [&] {
    types = recorder.types([&](std::int64_t id) { return !known.pools.contains(id); });
  });
  if (types.empty()) return metadata;
  Schema strings;
  Element root = read_elements(compressed_stream(metadata), strings);
  for (Element& part : root.children) {
    if (part.name != "metadata") continue;
    for (const FlightRecorder::Type& type : types)
      part.children.push_back(TypeElements{strings}.of(type));
    break;
  }
  return write_elements(root);
}

}  // namespace

std::vector<std::uint8_t> current_metadata(const FlightRecorder& recorder, Findings& findings) {
  for (std::vector<std::uint8_t>& candidate : recorder.metadata_candidates()) {
    std::shared_ptr<const Schema> schema;
    Findings other_arrays;
    other_arrays.attempt("", [&] { schema = read_metadata(compressed_stream(candidate)); });
    if (schema) return with_new_types(std::move(candidate), *schema, recorder, findings);
  }
  throw InputError(FindingKind::missing_metadata,
                   "the recording's metadata is damaged or not in the core, so its events cannot "
                   "be read; `jfr` on a file of its repository reads those on disk");
}

}  // namespace vmcore::jfr
