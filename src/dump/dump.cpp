#include "vmcore/dump/dump.hpp"

#include <algorithm>

#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/base/lazy.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/hotspot/hotspot.hpp"

namespace vmcore {
namespace {

[[noreturn]] void explain_missing_vm(const Process& process) {
  if (std::ranges::any_of(process.modules,
                          [](const Module& each) { return each.name().starts_with("libj9vm"); })) {
    throw InputError("unsupported_vm",
                     fmt::format("{} is a core of an OpenJ9 VM, and only HotSpot is supported; "
                                 "use that JDK's jdmpview",
                                 process.core->path().string()));
  }
  if (process.bytes_cut_off != 0) {
    throw InputError("truncated_core",
                     fmt::format("{}, and no JVM's tables are in the rest; copy or dump it again",
                                 elf::describe_truncation(process)));
  }
  throw InputError(
      "not_java",
      fmt::format(
          "{} is a core of {}, which holds no HotSpot JVM; use a native debugger "
          "such as gdb",
          process.core->path().string(),
          process.name.empty() ? "an unnamed process" : fmt::format("\"{}\"", process.name)));
}

/// Without their names the archived classes cannot be read, and a healthy heap would look corrupt.
void require_class_archives(const Findings& findings) {
  for (const Finding& each : findings.list()) {
    if (each.kind == "missing_archive") throw InputError("missing_archive", each.message);
  }
}

}  // namespace

struct Dump::Parts {
  OpenOptions options;
  Findings findings;
  Process process;
  Lazy<Runtime> runtime;
  Lazy<HeapGraph> graph;
};

Dump::Dump(const std::filesystem::path& core, OpenOptions options)
    : parts_(std::make_unique<Parts>()) {
  parts_->options = std::move(options);
  const OpenOptions& chosen = parts_->options;
  parts_->process =
      elf::read_core(elf::map_core(core, parts_->findings, chosen.progress, chosen.log),
                     {chosen.sysroot, chosen.libjvm}, parts_->findings, chosen.log);
}

Dump::~Dump() = default;

const Process& Dump::process() const {
  return parts_->process;
}

const Runtime& Dump::runtime() const {
  return parts_->runtime.get([&] {
    auto runtime = hotspot::open(parts_->process, parts_->options.structs, parts_->findings,
                                 parts_->options.log);
    if (!runtime) explain_missing_vm(parts_->process);
    require_class_archives(parts_->findings);
    return runtime;
  });
}

const HeapGraph& Dump::graph(unsigned jobs) const {
  const OpenOptions& chosen = parts_->options;
  return parts_->graph.make(runtime(), GraphOptions{jobs, chosen.progress, chosen.log});
}

bool Dump::has_lost_vm() const {
  try {
    runtime();
  } catch (const InputError& refusal) {
    return std::string_view(refusal.kind()) == "truncated_core";
  }
  return false;
}

const Findings& Dump::findings() const {
  return parts_->findings;
}

}  // namespace vmcore
