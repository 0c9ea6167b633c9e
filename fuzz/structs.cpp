// A --structs file, laid over the built-in manifest.
#include "refusals.hpp"
#include "vmcore/layout/manifest.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  allow_refusal([&] {
    Manifest manifest;
    manifest.merge(as_text({data, size}), "input");
    FieldTable table;
    table.add_type({.name = "Klass", .size = 200});
    table.add_field({.owner = "Klass", .name = "_next_sibling", .location = 128});
    Findings findings;
    manifest.supplement(table, findings);
  });
  return 0;
}
