// A core's headers and notes, and the headers and dynamic tables of the libraries in it.
#include <sys/mman.h>

#include "refusals.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/hotspot/hotspot.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  const Descriptor file(memfd_create("core", 0));
  if (!file.write_all(as_text({data, size}))) return -1;
  allow_refusal([&] {
    Findings findings;
    const Process process =
        elf::read_core(std::make_shared<MappedFile>("core", file), {}, findings);
    hotspot::open(process, {}, findings);
  });
  return 0;
}
