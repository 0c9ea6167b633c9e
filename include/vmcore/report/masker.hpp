#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/process.hpp"
#include "vmcore/model/root.hpp"

namespace vmcore {
struct CoreRecord;
struct CrashScene;
struct CoreReport;
struct JavaThread;
struct Leaks;
struct NativeMemory;
struct NativeSummary;
struct Path;
struct Summary;
struct Suspect;
struct Verification;
struct Defect;
namespace jfr {
struct LastEvents;
}
}  // namespace vmcore

namespace vmcore::report {

enum class Secrets { masked, shown };

/// What stands in for a masked value.
inline constexpr std::string_view kMask = "<masked>";
inline bool has_mask(std::string_view text) {
  return text.find(kMask) != std::string_view::npos;
}

/// A command line for a row of text, which says how to see it whole if it is masked.
inline std::string with_mask_hint(const std::string& text) {
  return has_mask(text) ? text + "  (--show-secrets shows it)" : text;
}

/// Takes out of a result whatever is not known to be harmless, before any writer sees it.
/// With Secrets::shown it changes nothing. A masked result must not outlive its Masker.
class Masker {
 public:
  /// `process` is the one that the results are about, if there is just one.
  explicit Masker(Secrets secrets, const Process* process = nullptr)
      : is_on_(secrets == Secrets::masked), process_(process) {}
  Masker(const Masker&) = delete;
  Masker& operator=(const Masker&) = delete;

  /// The process, with its command line masked.
  const Process& process();

  void mask(Summary& summary);
  void mask(NativeSummary& summary);
  void mask(CoreReport& core_report);
  void mask(CrashScene& scene) const;
  void mask(std::optional<jfr::LastEvents>& recording) const;
  void mask(Finding& finding) const;
  /// Also for a record that was stored, masked or not.
  void mask(CoreRecord& record) const;

 private:
  void mask(JavaThread& thread) const;
  void mask(Verification& verification) const;
  void mask(Defect& defect) const;
  void mask(Suspect& suspect);
  void mask(Leaks& leaks);
  void mask(Path& path);
  void mask(NativeMemory& native);
  void mask_explanation(std::string& text) const;
  const AddressSpace* memory() const { return process_ != nullptr ? &process_->memory : nullptr; }

  bool is_on_;
  const Process* process_;
  // Results only point to these, and the originals are shared with other commands.
  std::optional<Process> masked_process_;
  std::deque<Root> masked_roots_;
};

}  // namespace vmcore::report
