#include "hotspot/jfr/recorder.hpp"

#include "hotspot/crash/error_record.hpp"
#include "hotspot/jfr/buffers.hpp"
#include "hotspot/jfr/java_side.hpp"
#include "hotspot/jfr/stack_table.hpp"
#include "hotspot/jfr/statics.hpp"
#include "hotspot/jfr/trace_ids.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/elf/native_code.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::hotspot {
namespace {

std::string text_setting(const std::vector<Setting>& settings, std::string_view name) {
  for (const Setting& each : settings) {
    const auto* text = std::get_if<std::string>(&each.value);
    if (each.name == name && text != nullptr) return *text;
  }
  return "";
}

/// The crash handler writes to the folder of the option `dumppath`, or else the working one.
std::string emergency_dump_path(const Vm& vm) {
  constexpr std::string_view kOption = "dumppath=";
  std::filesystem::path folder;
  Findings ignored;  // the name alone is of use
  ignored.attempt("the folder", [&] {
    folder = text_setting(vm.launch().properties(ignored), "user.dir");
    for (const std::string& argument : vm.launch().command_line().jvm_args) {
      const std::size_t at = argument.find(kOption);
      if (!argument.starts_with("-XX:FlightRecorderOptions") || at == std::string::npos) continue;
      const std::string rest = argument.substr(at + kOption.size());
      folder /= rest.substr(0, rest.find(','));
    }
  });
  return folder / fmt::format("hs_err_pid{}.jfr", vm.process().pid);
}

class HotSpotRecorder final : public FlightRecorder {
 public:
  HotSpotRecorder(const Vm& vm, std::vector<std::string> recordings, const Findings& so_far)
      : vm_(vm), recordings_(std::move(recordings)), statics_(vm) {
    findings_.add_all(so_far);
  }

  const Findings& findings() const override { return findings_; }

  RecorderStatus status() const override {
    constexpr std::int64_t kNanoseconds = 1'000'000'000;
    RecorderStatus status{.recordings = recordings_, .ticks_per_second = kNanoseconds};
    findings_.attempt("the repository's name", [&] { status.open_chunk = open_chunk_path(vm_); });
    statics_.find_chunk(status);
    if (status.start_ns == 0) {
      findings_.add({FindingKind::unknown_clock, Severity::inconclusive, Address(),
                     "the recorder's clock was not found, so times count from the VM's start"});
    }
    if (vm_.vm_flags().is_on("UseFastUnorderedTimeStamps")) {
      const std::optional<std::int64_t> rate = statics_.fast_ticks_per_second();
      status.ticks_per_second = rate.value_or(kNanoseconds);
      if (!rate) {
        findings_.add({FindingKind::unknown_clock, Severity::inconclusive, Address(),
                       "the rate of the CPU's clock was not found, so times may be stretched"});
      }
    }
    findings_.attempt("the VM's record of its error", [&] {
      if (read_error_record(vm_, vm_.native_code())) status.crash_file = emergency_dump_path(vm_);
    });
    return status;
  }

  std::vector<Buffer> buffers() const override { return find_recorder_buffers(vm_, findings_); }

  std::vector<std::vector<std::uint8_t>> metadata_candidates() const override {
    return metadata_arrays(vm_);
  }

  std::vector<Type> types(const std::function<bool(std::int64_t)>& is_wanted) const override {
    return registered_types(vm_, is_wanted, findings_);
  }

  std::optional<Stack> stack(std::uint64_t id) const override {
    if (!stacks_) stacks_.emplace(vm_, statics_.targets(), findings_);
    return stacks_->stack(id);
  }

  std::optional<Method> method(std::uint64_t id) const override {
    return has_classes() ? classes_->method(id) : std::nullopt;
  }

  std::optional<Class> java_class(std::uint64_t id) const override {
    return has_classes() ? classes_->java_class(id) : std::nullopt;
  }

  std::optional<Thread> thread(std::uint64_t id) const override {
    if (!threads_) {
      threads_.emplace();
      findings_.attempt("the recording's threads", [&] { threads_ = traced_threads(vm_); });
    }
    const auto found = threads_->find(id);
    return found != threads_->end() ? std::optional(found->second) : std::nullopt;
  }

  std::optional<std::string> string(std::uint64_t id) const override {
    constexpr std::size_t kLongestPooled = 1U << 17;
    if (!strings_) {
      strings_.emplace();
      // A thread may have been adding to the pool, and what is lost is counted anyway.
      Findings ignored;
      ignored.attempt("the recording's strings", [&] { strings_ = pooled_strings(vm_); });
    }
    const auto found = strings_->find(id);
    if (found == strings_->end()) return std::nullopt;
    return StringReader(vm_).text(Object(vm_, found->second), kLongestPooled);
  }

 private:
  bool has_classes() const {
    if (!std::exchange(has_tried_classes_, true))
      findings_.attempt("the recording's classes", [&] { classes_.emplace(vm_); });
    return classes_.has_value();
  }

  const Vm& vm_;
  std::vector<std::string> recordings_;
  RecorderStatics statics_;
  mutable Findings findings_;
  mutable std::optional<StackTable> stacks_;
  mutable bool has_tried_classes_ = false;
  mutable std::optional<TracedClasses> classes_;
  mutable std::optional<std::unordered_map<std::uint64_t, Thread>> threads_;
  mutable std::optional<std::unordered_map<std::uint64_t, Address>> strings_;
};

}  // namespace

std::shared_ptr<const FlightRecorder> open_flight_recorder(const Vm& vm) {
  if (vm.classes().boot_class("jdk.jfr.FlightRecorder") == nullptr) return nullptr;
  std::vector<std::string> recordings;
  Findings findings;
  const bool is_known =
      findings.attempt("the list of recordings", [&] { recordings = running_recordings(vm); });
  if (is_known && recordings.empty()) return nullptr;
  return std::make_shared<HotSpotRecorder>(vm, std::move(recordings), findings);
}

}  // namespace vmcore::hotspot
