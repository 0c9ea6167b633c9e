#include "vmcore/report/writers/json_writer.hpp"

#include <rapidjson/writer.h>

#include <cmath>

#include "vmcore/base/text.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

struct JsonWriter::Backend {
  struct Stream {
    using Ch = char;
    void Put(char byte) const { output->put(byte); }
    void Flush() const {}
    Output* output;
  };

  Backend(Output& output, JsonDialect dialect)
      : for_python(dialect == JsonDialect::python), stream{&output} {}

  bool for_python;
  Stream stream;
  rapidjson::Writer<Stream> writer{stream};
};

JsonWriter::JsonWriter(Output& output, JsonDialect dialect)
    : backend_(std::make_unique<Backend>(output, dialect)) {}
JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  return *this;
}

void JsonWriter::null() {
  backend_->writer.Null();
}

void JsonWriter::value(std::string_view text) {
  const std::string valid = from_utf8(text);
  backend_->writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void JsonWriter::value(bool truth) {
  backend_->writer.Bool(truth);
}

void JsonWriter::value(float number) {
  if (backend_->for_python) return value(double{number});
  std::isfinite(number) ? raw_number(show(number)) : value(show(number));
}

void JsonWriter::value(double number) {
  std::isfinite(number) || backend_->for_python ? raw_number(show(number)) : value(show(number));
}

void JsonWriter::value(Address address) {
  backend_->for_python ? value(address.value()) : value(fmt::format("{}", address));
}

void JsonWriter::value(const Datum& datum) {
  std::visit(
      [&]<class T>(const T& content) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          null();
        } else {
          value(content);
        }
      },
      datum);
}

void JsonWriter::raw_number(std::string_view digits) {
  backend_->writer.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
}

void JsonWriter::begin_object() {
  backend_->writer.StartObject();
}

void JsonWriter::end_object() {
  backend_->writer.EndObject();
}

void JsonWriter::begin_array() {
  backend_->writer.StartArray();
}

void JsonWriter::end_array() {
  backend_->writer.EndArray();
}

}  // namespace vmcore::report
