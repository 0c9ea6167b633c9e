#include "vmcore/dump/dump.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "dump/vms.hpp"
#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/base/lazy.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/openj9/ddr.hpp"

namespace vmcore {
namespace {

[[noreturn]] void explain_missing_vm(const Process& process) {
  if (process.bytes_cut_off != 0) {
    throw InputError(
        FindingKind::truncated_core,
        fmt::format("{}, and what remains holds no JVM metadata; copy or dump it again",
                    elf::describe_truncation(process)));
  }
  throw InputError(
      FindingKind::not_java,
      fmt::format(
          "{} is a core of {}, which holds no HotSpot JVM and no other known one; `summary` shows "
          "its signal and native stack, and a debugger such as gdb the rest",
          process.core->path().string(),
          process.name.empty() ? "an unnamed process" : fmt::format("\"{}\"", process.name)));
}

}  // namespace

struct RecognizedVm {
  const VmKind* kind = nullptr;
  VmInfo info;

  explicit RecognizedVm(const Process& process) {
    for (const VmKind& each : known_vms()) {
      if (std::optional<VmInfo> found = each.recognize(process)) {
        kind = &each;
        info = std::move(*found);
        return;
      }
    }
  }
};

namespace {

std::unique_ptr<Runtime> open_runtime(const Process& process, const RecognizedVm& vm,
                                      const OpenOptions& options, Findings& findings) {
  if (vm.kind == nullptr) explain_missing_vm(process);
  if (vm.kind->open == nullptr) {
    throw InputError(FindingKind::unsupported_vm,
                     fmt::format("{} is a core of {}, whose Java state cannot be read; `summary` "
                                 "shows its signal and native stack",
                                 process.core->path().string(), vm.info.name));
  }
  auto runtime = vm.kind->open(process, options, findings);
  if (!runtime) explain_missing_vm(process);
  return runtime;
}

std::shared_ptr<const MappedFile> map_core_file(const std::filesystem::path& core,
                                                const OpenOptions& options, Findings& findings) {
  auto file = std::make_shared<const MappedFile>(core);
  if (openj9::starts_like_ddr(file->bytes())) {
    throw InputError(FindingKind::ddr_file,
                     fmt::format("{} is OpenJ9's structure table, not a core dump; "
                                 "`structs` and `field` read it",
                                 core.string()));
  }
  return elf::unpack_core(std::move(file), findings, options.progress, options.log);
}

/// Names every file that the graph follows from, this program's own too. Empty if one is in flux.
std::string graph_cache_key(const Process& process, const OpenOptions& options) {
  if (!options.uses_cache) return {};
  std::vector<std::string> versions{process.core->version()};
  for (const Module& module : process.modules)
    versions.push_back(module.file ? module.file->version() : "none");
  Dl_info own{};
  link_map* loaded = nullptr;
  dladdr1(reinterpret_cast<void*>(&graph_cache_key), &own, reinterpret_cast<void**>(&loaded),
          RTLD_DL_LINKMAP);
  const bool has_all = loaded != nullptr && Findings().attempt("the cache", [&] {
    versions.push_back(
        MappedFile(*loaded->l_name != '\0' ? loaded->l_name : "/proc/self/exe").version());
    if (!options.structs.empty()) versions.push_back(MappedFile(options.structs).version());
  });
  return has_all && std::ranges::count(versions, "") == 0
             ? fmt::format("{}", fmt::join(versions, " "))
             : "";
}

}  // namespace

struct Dump::Parts {
  OpenOptions options;
  Findings findings;
  Process process;
  std::string cache_key;
  Lazy<RecognizedVm> recognized;
  Lazy<Runtime> runtime;
  Lazy<HeapGraph> graph;

  const RecognizedVm& vm() const { return recognized.make(process); }
};

Dump::Dump(const std::filesystem::path& core, OpenOptions options)
    : parts_(std::make_unique<Parts>()) {
  parts_->options = std::move(options);
  const OpenOptions& chosen = parts_->options;
  elf::FileSearch search{chosen.sysroot, chosen.libjvm};
  for (const VmKind& vm : known_vms()) {
    if (vm.archives != nullptr) search.archive_formats.push_back(vm.archives);
  }
  parts_->process = elf::read_core(map_core_file(core, chosen, parts_->findings), search,
                                   parts_->findings, chosen.log);
  // Now, since this program may be replaced while a shell is open.
  parts_->cache_key = graph_cache_key(parts_->process, chosen);
}

Dump::~Dump() = default;

const Process& Dump::process() const {
  return parts_->process;
}

const Runtime& Dump::runtime() const {
  return parts_->runtime.get([&] {
    return open_runtime(parts_->process, parts_->vm(), parts_->options, parts_->findings);
  });
}

const HeapGraph& Dump::graph(unsigned jobs) const {
  const OpenOptions& chosen = parts_->options;
  return parts_->graph.get([&] {
    return std::make_unique<HeapGraph>(
        runtime(), GraphOptions{jobs, chosen.progress, chosen.log, parts_->cache_key});
  });
}

std::optional<InputError> Dump::why_vm_is_lost() const {
  constexpr std::array kLosses{FindingKind::truncated_core, FindingKind::missing_libjvm,
                               FindingKind::missing_memory, FindingKind::corrupt_data,
                               FindingKind::missing_field};
  try {
    runtime();
  } catch (const InputError& refusal) {
    if (std::ranges::find(kLosses, refusal.kind()) != kLosses.end()) return refusal;
  }
  return std::nullopt;
}

bool Dump::has_lost_vm() const {
  const std::optional<InputError> loss = why_vm_is_lost();
  return loss && loss->kind() == FindingKind::truncated_core;
}

std::optional<VmInfo> Dump::unsupported_vm() const {
  try {
    return runtime().has(Part::threads) ? std::nullopt : std::optional(runtime().vm());
  } catch (const InputError& refusal) {
    if (refusal.kind() == FindingKind::not_java) return VmInfo();
    const auto& [kind, info] = parts_->vm();
    const bool is_tolerated =
        kind != nullptr &&
        (kind->open == nullptr ||
         std::ranges::find(kind->tolerated, refusal.kind()) != kind->tolerated.end());
    return is_tolerated ? std::optional(info) : std::nullopt;
  }
}

const VmKind* Dump::vm_kind() const {
  return parts_->vm().kind;
}

const Findings& Dump::findings() const {
  return parts_->findings;
}

}  // namespace vmcore
