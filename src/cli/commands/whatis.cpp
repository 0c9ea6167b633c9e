#include "cli/invocation.hpp"
#include "vmcore/report/address.hpp"

namespace vmcore::cli {
namespace {

void run_whatis(Invocation& call) {
  const Address address = address_argument(call.arguments()[1], "ADDR");
  call.answer(whatis(call.runtime(), address, call.findings()));
}

}  // namespace

Command whatis_command() {
  return {.name = "whatis",
          .topic = Topic::memory,
          .arguments = "CORE ADDR",
          .summary = "what an address is",
          .details =
              "Says what lies at ADDR: an object and its field, free heap, a class, a method, a "
              "symbol, a thread or its "
              "stack, a JNI reference, which compiled method or stub, a library's function, a "
              "mapped file, other native memory, or nothing.",
          .example = "core.1234 0x7f3a5c0012f0",
          .options = {},
          .run = run_whatis,
          .needs = {Part::heap, Part::native_names}};
}

}  // namespace vmcore::cli
