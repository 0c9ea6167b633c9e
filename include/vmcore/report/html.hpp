#pragma once

#include <span>
#include <string>

#include "vmcore/base/finding.hpp"

namespace vmcore {
struct CoreReport;
struct Process;
struct Triage;
namespace jfr {
struct LastEvents;
}
}  // namespace vmcore

// Each returns one page that needs no other file, and is under 5 MB whatever it is given.
namespace vmcore::report {

/// `recording` is null unless a flight recording was running.
std::string html_report(const CoreReport& core_report, std::string_view core,
                        std::span<const Finding> warnings,
                        const jfr::LastEvents* recording = nullptr);
/// For a core that has lost the VM's tables.
std::string html_report(const Process& process, std::string_view core,
                        std::span<const Finding> warnings);
std::string html_report(const Triage& triage, std::span<const Finding> warnings);

}  // namespace vmcore::report
