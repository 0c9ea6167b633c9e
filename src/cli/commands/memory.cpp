#include "cli/invocation.hpp"
#include "vmcore/report/address.hpp"

namespace vmcore::cli {
namespace {

void run_memory(Invocation& call) {
  const Address address = address_argument(call.arguments()[1], "ADDR");
  const std::uint64_t length = count_argument(call.argument_or(2, "256"), "N");
  const AddressSpace* memory = &call.dump().process().memory;
  // A back end may have what the core leaves out, as with a native image's heap.
  if (!memory->gaps({address, address + length}).empty())
    Findings().attempt("the VM", [&] { memory = &call.dump().runtime().process().memory; });
  call.answer(dump_memory(*memory, address, length, call.findings()));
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
