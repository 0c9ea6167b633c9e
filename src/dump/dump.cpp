#include "vmcore/dump/dump.hpp"

#include "vmcore/base/lazy.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/hotspot/hotspot.hpp"

namespace vmcore {
namespace {

[[noreturn]] void explain_missing_vm(const Process& process) {
  if (process.bytes_cut_off != 0) {
    throw InputError("truncated_core",
                     fmt::format("{}, and no JVM is in the rest; copy or dump it again",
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

}  // namespace

struct Dump::Parts {
  OpenOptions options;
  Findings findings;
  Process process;
  Lazy<Runtime> runtime;
};

Dump::Dump(const std::filesystem::path& core, OpenOptions options)
    : parts_(std::make_unique<Parts>()) {
  parts_->options = std::move(options);
  parts_->process = elf::read_core(std::make_shared<MappedFile>(core),
                                   {parts_->options.sysroot, parts_->options.libjvm},
                                   parts_->findings, parts_->options.log);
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
    return runtime;
  });
}

const Findings& Dump::findings() const {
  return parts_->findings;
}

}  // namespace vmcore
