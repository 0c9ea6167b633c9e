#pragma once

#include "hotspot/code/code_cache.hpp"
#include "vmcore/model/parts/code_reader.hpp"

namespace vmcore::hotspot {

/// The routines that share a blob of stubs, such as the arraycopy ones, from the VM's
/// StubCodeDescs.
std::vector<GeneratedCode> read_stub_routines(const Vm& vm, const CodeCache& cache);

/// Nothing outside the interpreter.
std::optional<GeneratedCode> find_interpreter_codelet(const Vm& vm, Address address);

}  // namespace vmcore::hotspot
