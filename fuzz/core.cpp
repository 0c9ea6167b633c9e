// A core's headers and notes; its libraries' dynamic tables, symbols and unwind rules; and the
// VM's tables.
#include <sys/mman.h>

#include "hotspot/vm/vm_structs.hpp"
#include "refusals.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/elf/native_code.hpp"
#include "vmcore/layout/manifest.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  static const Manifest kManifest = Manifest::built_in("hotspot");
  const Descriptor file(memfd_create("core", 0));
  if (!file.write_all(as_text({data, size}))) return -1;
  allow_refusal([&] {
    Findings findings;
    const Process process = elf::read_core(
        std::make_shared<MappedFile>(fmt::format("/proc/self/fd/{}", file.get())), {}, findings);
    const elf::NativeCode code(process);
    for (const OsThread& thread : process.threads) {
      for (const elf::NativeFrame& frame : code.unwind({thread.registers}).frames)
        code.locate(frame);
    }
    if (const Module* libjvm = hotspot::find_libjvm(process)) {
      FieldTable table = hotspot::read_vm_structs(process, *libjvm, findings);
      kManifest.supplement(table, findings);
    }
  });
  return 0;
}
