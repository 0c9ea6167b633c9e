#include "cli/jhsdb.hpp"
#include "vmcore/report/settings.hpp"

namespace vmcore::cli {
namespace {

void run_jinfo(Invocation& call) {
  const Runtime& runtime = call.runtime();
  const bool is_both = call.has("flags") == call.has("sysprops");
  const bool with_properties = is_both || call.has("sysprops");
  const bool with_flags = is_both || call.has("flags");
  std::vector<Setting> properties;
  if (with_properties) {
    call.findings().attempt("the system properties",
                            [&] { properties = runtime.launch().properties(call.findings()); });
  }
  const std::vector<Setting> flags =
      with_flags ? runtime.flag_reader().flags() : std::vector<Setting>();
  const CommandLine line = with_flags ? runtime.launch().command_line() : CommandLine();
  answer_as_jhsdb(
      call,
      [&](report::jhsdb::Sheet& text) {
        if (is_both) {
          text.line("Java System Properties:");
          text.blank();
        }
        report::jhsdb::write_properties(text, properties);
        if (is_both) {
          text.blank();
          text.line("VM Flags:");
        }
        if (with_flags) report::jhsdb::write_flags(text, flags, line);
        if (is_both) text.blank();
      },
      [&](report::JsonWriter& json) {
        if (with_properties) write_settings(json, "properties", properties);
        if (!with_flags) return;
        write_settings(json, "flags", flags);
        json.values("jvm_args", line.jvm_args);
      });
}

}  // namespace

Command jinfo_command() {
  return {.name = "jinfo",
          .topic = Topic::jhsdb,
          .arguments = "CORE",
          .summary = "properties and flags, as `jhsdb jinfo` prints them",
          .details =
              "Prints the system properties and the flags that are not at their default, in "
              "jhsdb's layout. `info` tells more.",
          .example = "--flags --core core.1234 --exe /usr/bin/java",
          .options = with_jhsdb_options(
              {{"flags", "", "only the flags"}, {"sysprops", "", "only the system properties"}}),
          .run = run_jinfo,
          .needs = {Part::flags}};
}

}  // namespace vmcore::cli
