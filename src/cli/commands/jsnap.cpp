#include "cli/jhsdb.hpp"
#include "vmcore/hotspot/serviceability.hpp"
#include "vmcore/report/settings.hpp"

namespace vmcore::cli {
namespace {

void run_jsnap(Invocation& call) {
  const Runtime& runtime = call.runtime();
  std::vector<Setting> counters;
  std::map<std::string, std::string_view> units;
  call.findings().attempt("the performance counters", [&] {
    counters = runtime.flag_reader().counters();
    units = hotspot::counter_units(runtime);
  });
  const bool has_none = counters.empty();
  std::erase_if(counters, [&](const Setting& each) {
    return !call.has("all") && !each.name.starts_with("java.") &&
           !each.name.starts_with("com.sun.");
  });
  answer_as_jhsdb(
      call,
      [&](report::jhsdb::Sheet& text) {
        if (has_none) text.line("PerfMemory is not accessible");
        report::jhsdb::write_counters(text, counters, units);
      },
      [&](report::JsonWriter& json) { write_settings(json, "counters", counters); });
}

}  // namespace

Command jsnap_command() {
  return {.name = "jsnap",
          .topic = Topic::jhsdb,
          .arguments = "CORE",
          .summary = "performance counters, as `jhsdb jsnap` prints them",
          .details = "Prints the VM's supported performance counters in jhsdb's layout.",
          .example = "--all --core core.1234 --exe /usr/bin/java",
          .options = with_jhsdb_options({{"all", "", "also the VM's internal counters"}}),
          .run = run_jsnap,
          .needs = {Part::flags}};
}

}  // namespace vmcore::cli
