#include "cli/invocation.hpp"
#include "vmcore/report/crash.hpp"

namespace vmcore::cli {
namespace {

void run_disassemble(Invocation& call) {
  constexpr std::uint64_t kShown = 36;
  const Address address = address_argument(call.arguments()[1], "ADDR");
  call.answer(disassemble(call.dump().process(), call.runtime_with(Part::code), address,
                          call.top(kShown), call.findings()));
}

}  // namespace

Command disassemble_command() {
  return {.name = "disassemble",
          .topic = Topic::memory,
          .arguments = "CORE ADDR",
          .summary = "the machine code at an address, with its source lines",
          .details =
              "Shows the instructions around ADDR in the compiled method, stub or C function that "
              "holds it. Compiled Java code has its lines and inlined methods, and a library has "
              "them if it has DWARF.",
          .example = "core.1234 0x7f3a4250705a",
          .options = {{"top", "N", "show N instructions instead of 36"}},
          .run = run_disassemble};
}

}  // namespace vmcore::cli
