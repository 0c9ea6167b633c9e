#include "cli/invocation.hpp"
#include "vmcore/report/address.hpp"

namespace vmcore::cli {
namespace {

void run_memory(Invocation& call) {
  const Address address = address_argument(call.arguments()[1], "ADDR");
  const std::uint64_t length = count_argument(call.argument_or(2, "256"), "N");
  call.answer(dump_memory(call.dump().process().memory, address, length, call.findings()));
}

}  // namespace

Command memory_command() {
  return {.name = "memory",
          .topic = Topic::memory,
          .arguments = "CORE ADDR [N]",
          .summary = "a hex dump",
          .details = "Shows N bytes of the process's memory from ADDR, 256 by default.",
          .example = "core.1234 0xfe012a48 64",
          .options = {},
          .run = run_memory};
}

}  // namespace vmcore::cli
