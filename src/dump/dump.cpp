#include "vmcore/dump/dump.hpp"

#include "dump/other_vms.hpp"
#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/base/lazy.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/hotspot/hotspot.hpp"
#include "vmcore/openj9/ddr.hpp"
#include "vmcore/openj9/openj9.hpp"

namespace vmcore {
namespace {

[[noreturn]] void explain_missing_vm(const Process& process) {
  if (process.bytes_cut_off != 0) {
    throw InputError("truncated_core",
                     fmt::format("{}, and no JVM's tables are in the rest; copy or dump it again",
                                 elf::describe_truncation(process)));
  }
  throw InputError(
      "not_java",
      fmt::format(
          "{} is a core of {}, which holds no HotSpot JVM and no other known one; `summary` shows "
          "its signal and native stack, and a debugger such as gdb the rest",
          process.core->path().string(),
          process.name.empty() ? "an unnamed process" : fmt::format("\"{}\"", process.name)));
}

std::unique_ptr<Runtime> open_runtime(const Process& process, const OpenOptions& options,
                                      Findings& findings) {
  // OpenJ9 has a libjvm.so too, which would pass for HotSpot's if its file is not at hand.
  if (!openj9::has_vm_library(process)) {
    if (auto runtime = hotspot::open(process, options.structs, findings, options.log))
      return runtime;
    if (const std::optional<VmInfo> other = recognize_other_vm(process)) {
      throw InputError("unsupported_vm",
                       fmt::format("{} is a core of {}, whose Java state cannot be read; `summary` "
                                   "shows its signal and native stack",
                                   process.core->path().string(), other->name));
    }
  }
  auto runtime = openj9::open(process, options.structs, findings, options.log);
  if (!runtime) explain_missing_vm(process);
  return runtime;
}

std::shared_ptr<const MappedFile> map_core_file(const std::filesystem::path& core,
                                                const OpenOptions& options, Findings& findings) {
  if (openj9::starts_like_ddr(MappedFile(core).bytes())) {
    throw InputError("ddr_file", fmt::format("{} is OpenJ9's structure table, not a core dump; "
                                             "`structs` and `field` read it",
                                             core.string()));
  }
  return elf::map_core(core, findings, options.progress, options.log);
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
  parts_->process = elf::read_core(map_core_file(core, chosen, parts_->findings),
                                   {chosen.sysroot, chosen.libjvm}, parts_->findings, chosen.log);
}

Dump::~Dump() = default;

const Process& Dump::process() const {
  return parts_->process;
}

const Runtime& Dump::runtime() const {
  return parts_->runtime.get(
      [&] { return open_runtime(parts_->process, parts_->options, parts_->findings); });
}

const HeapGraph& Dump::graph(unsigned jobs) const {
  const OpenOptions& chosen = parts_->options;
  return parts_->graph.make(runtime(), GraphOptions{jobs, chosen.progress, chosen.log});
}

std::optional<InputError> Dump::why_vm_is_lost() const {
  constexpr std::array<std::string_view, 5> kLosses{
      "truncated_core", "missing_libjvm", "missing_memory", "corrupt_data", "missing_field"};
  try {
    runtime();
  } catch (const InputError& refusal) {
    if (std::ranges::find(kLosses, refusal.kind()) != kLosses.end()) return refusal;
  }
  return std::nullopt;
}

bool Dump::has_lost_vm() const {
  const std::optional<InputError> loss = why_vm_is_lost();
  return loss && std::string_view(loss->kind()) == "truncated_core";
}

std::optional<VmInfo> Dump::unsupported_vm() const {
  try {
    return runtime().coverage() == Coverage::whole ? std::nullopt : std::optional(runtime().vm());
  } catch (const InputError& refusal) {
    const std::string_view kind = refusal.kind();
    if (kind == "not_java") return VmInfo();
    if (kind == "missing_ddr" || kind == "damaged_ddr" ||
        ((kind == "unsupported_vm" || kind == "truncated_core") &&
         openj9::has_vm_library(process()))) {
      return VmInfo{.name = std::string(openj9::kVmName)};
    }
    return kind == "unsupported_vm" ? recognize_other_vm(process()) : std::nullopt;
  }
}

const Findings& Dump::findings() const {
  return parts_->findings;
}

}  // namespace vmcore
