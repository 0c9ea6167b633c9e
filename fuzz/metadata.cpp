// The streams of class metadata: fields, the tables and bytecodes of methods, and names.
#include "hotspot/classes/field_records.hpp"
#include "hotspot/code/call_sites.hpp"
#include "hotspot/code/reference_locals.hpp"
#include "refusals.hpp"
#include "vmcore/base/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  using namespace vmcore::hotspot;
  const Bytes bytes(data, size);
  allow_refusal([&] { read_field_array(Cursor(bytes)); });
  allow_refusal([&] { read_field_stream(Cursor(bytes)); });
  for (const unsigned bias : {0U, 1U}) {
    allow_refusal([&] { line_at(read_line_table(Cursor(bytes), bias), 100); });
  }
  allow_refusal(
      [&] { read_local_variable_table(Cursor(bytes), Cursor(bytes).read<std::uint16_t>()); });
  allow_refusal([&] { read_exception_table(Cursor(bytes), Cursor(bytes).read<std::uint16_t>()); });
  allow_refusal([&] { find_invokes(Cursor(bytes)); });
  allow_refusal([&] {
    Cursor method(bytes);
    const std::array handlers{method.read<ExceptionHandler>()};
    const auto bci = method.read<std::uint8_t>();
    find_reference_locals(method.split(method.remaining()), handlers, LocalSet(1), bci);
  });
  allow_refusal([&] { parameter_descriptors(as_text(bytes)); });
  escape_for_terminal(from_modified_utf8(as_text(bytes)) + from_utf16le(bytes));
  return 0;
}
