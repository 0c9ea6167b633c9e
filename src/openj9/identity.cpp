#include "openj9/identity.hpp"

#include <algorithm>
#include <charconv>

#include "openj9/limits.hpp"
#include "openj9/pool.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/openj9/openj9.hpp"

namespace vmcore::openj9 {
namespace {

/// Many entries of a damaged list can share one long string.
class TextBudget {
 public:
  std::string read(const StructPtr& owner, Member member) {
    if (bytes_ > J9Limits::kTextBytes)
      throw CorruptData(owner.address(), "the texts are longer than the limit");
    // One that has no end costs as much as the longest.
    bytes_ += Limits::kCStringBytes;
    std::string text = owner.c_string(member);
    bytes_ -= Limits::kCStringBytes - std::min(text.size(), Limits::kCStringBytes);
    return text;
  }

 private:
  std::uint64_t bytes_ = 0;
};

std::string collector_name(const Vm& vm, const Capability& fields) {
  const std::int64_t policy = vm.java_vm().integer(fields.member("J9JavaVM::gcPolicy"));
  for (const char* name :
       {"gencon", "balanced", "optthruput", "optavgpause", "metronome", "nogc"}) {
    const std::string key = fmt::format("MM_GCPolicy::gc_policy_{}", name);
    if (fields.has(key) && fields.constant(key) == policy) return name;
  }
  return {};
}

/// 8 for "1.8", and 17 for "17".
int release_number(std::string_view version) {
  if (version.starts_with("1.")) version.remove_prefix(2);
  int release = 0;
  std::from_chars(version.begin(), version.end(), release);
  return release;
}

}  // namespace

VmInfo read_vm_info(const Vm& vm) {
  VmInfo info{.name = std::string(kVmName)};
  for (const Setting& each : read_properties(vm, vm.findings())) {
    const auto& value = std::get<std::string>(each.value);
    if (each.name == "java.vm.name" && !value.empty()) info.name = value;
    if (each.name == "java.vm.version") info.version = value;
    if (each.name == "java.vm.specification.version") info.major = release_number(value);
  }
  vm.findings().attempt("the VM's version", [&] {
    const Capability fields = vm.capability("version");
    if (fields.has("J9BuildFlags::JAVA_SPEC_VERSION")) {
      info.major = static_cast<int>(fields.constant("J9BuildFlags::JAVA_SPEC_VERSION"));
    }
    info.collector = collector_name(vm, fields);
    info.build = vm.memory().c_string(vm.ras().pointer(fields.member("J9RAS::serviceLevel")),
                                      Limits::kNameBytes);
  });
  return info;
}

CommandLine read_command_line(const Vm& vm) {
  constexpr std::string_view kCommand = "-Dsun.java.command=";
  const Capability fields = vm.capability("arguments");
  const StructPtr holder = vm.java_vm().follow(fields.member("J9JavaVM::vmArgsArray"));
  if (!holder) return {};
  const StructPtr arguments = holder.follow(fields.member("J9VMInitArgs::actualVMArgs"));
  const std::uint64_t count =
      checked_count(arguments.integer(fields.member("JavaVMInitArgs::nOptions")),
                    Limits::kTableEntries, arguments.address(), "the number of options");
  const Address options = arguments.pointer(fields.member("JavaVMInitArgs::options"));
  const Member text = fields.member("JavaVMOption::optionString");
  const std::uint64_t stride = fields.size_of("JavaVMOption");
  CommandLine line;
  TextBudget budget;
  for (std::uint64_t i = 0; i < count; ++i) {
    std::string option = budget.read(vm.at(options + i * stride), text);
    if (option.starts_with(kCommand)) {
      line.java_command = option.substr(kCommand.size());
    } else {
      line.jvm_args.push_back(std::move(option));
    }
  }
  return line;
}

std::vector<Setting> read_properties(const Vm& vm, Findings& findings) {
  std::map<std::string, std::string> found;
  findings.attempt("the system properties", [&] {
    const Capability fields = vm.capability("properties");
    const Member name = fields.member("J9VMSystemProperty::name");
    const Member value = fields.member("J9VMSystemProperty::value");
    TextBudget budget;
    const StructPtr pool = vm.java_vm().follow(fields.member("J9JavaVM::systemProperties"));
    for_each_in_pool(vm, pool, [&](const StructPtr& property) {
      findings.attempt("a system property", [&] {
        std::string key = budget.read(property, name);
        found.try_emplace(std::move(key), budget.read(property, value));
      });
    });
  });
  std::vector<Setting> sorted;
  sorted.reserve(found.size());
  for (const auto& [name, value] : found) sorted.push_back({name, value});
  return sorted;
}

}  // namespace vmcore::openj9
