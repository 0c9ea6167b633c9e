#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/root.hpp"

namespace vmcore::hotspot {

struct RootOptions {
  unsigned jobs = 1;
  /// Whether an interpreted local that the bytecodes show to be a reference counts as exact.
  bool trust_bytecodes = false;
};

/// Every root but those of unmounted virtual threads, which only a heap walk finds.
std::vector<Root> roots_outside_heap(const Vm& vm, const RootOptions& options, Findings& findings);

void add_platform_thread_roots(const Vm& vm, const RootOptions& options, std::vector<Root>& roots,
                               Findings& findings);
void add_unmounted_thread_roots(const Vm& vm, const RootOptions& options, std::vector<Root>& roots,
                                Findings& findings);
/// JNI's global references and the VM's own. A slot that is in `roots` already is left out.
void add_global_roots(const Vm& vm, std::vector<Root>& roots, Findings& findings);

}  // namespace vmcore::hotspot
