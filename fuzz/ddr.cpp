// OpenJ9's structure table, and the values of its structures read from the same bytes.
#include "vmcore/openj9/ddr.hpp"

#include "refusals.hpp"
#include "vmcore/analysis/structs.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  allow_refusal([&] {
    const FieldTable table = openj9::read_ddr({data, size});
    const Address start(kWord);
    const AddressSpace memory({{{start, start + size}, Presence::in_core, data}});
    Findings findings;
    if (table.types().empty()) return;
    view_structs(table, memory, table.types().begin()->first, start, findings);
  });
  return 0;
}
