#include "openj9/anchor.hpp"
#include "openj9/ddr/blob.hpp"
#include "openj9/vm.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/openj9/ddr.hpp"
#include "vmcore/openj9/openj9.hpp"

namespace vmcore::openj9 {
namespace {

constexpr std::string_view kGiveTheBlob = "give that JDK's j9ddr.dat with --structs";

[[noreturn]] void refuse_core(const Process& process, FindingKind kind, std::string_view cause,
                              std::string_view remedy) {
  throw InputError(kind, fmt::format("{} is a core of an OpenJ9 VM, but {}; {}",
                                     process.core->path().string(), cause, remedy));
}

[[noreturn]] void refuse_cut_core(const Process& process) {
  refuse_core(process, FindingKind::truncated_core,
              elf::describe_truncation(process) + ", and the VM's tables with it",
              "copy or dump it again");
}

FieldTable table_in_core(const Process& process, const Anchor& anchor) {
  if (!anchor.blob) {
    refuse_core(process, FindingKind::missing_ddr, "the VM had not loaded its structure table",
                kGiveTheBlob);
  }
  try {
    return read_ddr_at(process.memory, anchor.blob);
  } catch (const CorruptData& damage) {
    if (process.memory.presence(damage.address()) == Presence::cut_off) refuse_cut_core(process);
    refuse_core(
        process, FindingKind::damaged_ddr,
        fmt::format("its structure table at {} cannot be read: {}", anchor.blob, damage.what()),
        kGiveTheBlob);
  }
}

/// Nothing identifies a blob's build. But the VM points back to its J9RAS from so deep in its own
/// structure that hardly any other build has that field in the same place.
void require_same_build(const Process& process, const Anchor& anchor, const FieldTable& table,
                        const Manifest& manifest, const std::filesystem::path& file) {
  const Capability fields("anchor", manifest, table, process.memory);
  const Address vm = StructPtr(process.memory, anchor.address).pointer(fields.member("J9RAS::vm"));
  if (fields.size_of("J9RAS") != static_cast<std::uint64_t>(anchor.length) ||
      process.memory.try_read<Address>(vm + fields.member("J9JavaVM::j9ras").offset) !=
          anchor.address) {
    refuse_core(process, FindingKind::wrong_ddr,
                fmt::format("{} describes another build", file.string()),
                "give the j9ddr.dat of the JDK that ran");
  }
}

}  // namespace

std::unique_ptr<Runtime> open(const Process& process, const std::filesystem::path& structs,
                              Findings& findings, const Log& log) {
  std::unique_ptr<Runtime> runtime;
  std::exception_ptr first_refusal;
  const auto open_at = [&](const Anchor& anchor) {
    Manifest manifest = Manifest::built_in("openj9");
    std::optional<FieldTable> table;
    if (!structs.empty()) table = read_ddr_file(structs, {}, findings);
    if (table) {
      require_same_build(process, anchor, *table, manifest, structs);
    } else {
      if (!structs.empty()) manifest.override_with(structs);
      table = table_in_core(process, anchor);
    }
    log("field table: {} types and {} constants, for the J9RAS at {}", table->types().size(),
        table->constants().size(), anchor.address);
    return std::make_unique<Vm>(process, anchor.address, std::move(*table), std::move(manifest),
                                findings);
  };
  find_anchors(process, [&](const Anchor& anchor) {
    try {
      runtime = open_at(anchor);
    } catch (const Error&) {
      if (!first_refusal) first_refusal = std::current_exception();
    }
    return runtime != nullptr;
  });
  if (runtime) {
    constexpr int kTestedRelease = 8;
    if (runtime->vm().major > kTestedRelease) {
      findings.add({FindingKind::untested_back_end, Severity::note, Address(),
                    "the OpenJ9 back end has been run on real cores of Java 8 only, and follows "
                    "the VM's source for later releases; check what matters with jdmpview"});
    }
    return runtime;
  }
  if (first_refusal) std::rethrow_exception(first_refusal);
  if (!has_vm_library(process)) return nullptr;
  if (process.bytes_cut_off != 0) refuse_cut_core(process);
  refuse_core(process, FindingKind::unsupported_vm,
              "holds no J9RAS structure, as when the VM had not started or had shut down",
              "`summary` shows the signal and the native stack");
}

}  // namespace vmcore::openj9
