#include "cli/jhsdb.hpp"

namespace vmcore::cli {

std::vector<Option> with_jhsdb_options(std::vector<Option> options) {
  options.push_back({"core", "FILE", "the core, as jhsdb takes it"});
  options.push_back({"exe", "FILE", "accepted as by jhsdb, but not needed"});
  return options;
}

void answer_as_jhsdb(Invocation& call, const std::function<void(report::jhsdb::Sheet&)>& text,
                     const std::function<void(report::JsonWriter&)>& json_members) {
  const VmInfo& vm = call.runtime().vm();
  call.answer_with(
      [&](report::TextWriter& /*has_no_tabs*/) {
        report::jhsdb::Sheet writer(call.output());
        report::jhsdb::write_banner(
            writer, call.arguments().front(),
            call.has("exe") ? call.option("exe") : call.dump().process().name, vm);
        text(writer);
      },
      json_members);
}

}  // namespace vmcore::cli
