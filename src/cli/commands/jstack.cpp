#include "cli/jhsdb.hpp"
#include "vmcore/hotspot/serviceability.hpp"
#include "vmcore/report/threads.hpp"

namespace vmcore::cli {
namespace {

void run_jstack(Invocation& call) {
  const Runtime& runtime = call.runtime();
  report::jhsdb::Stacks stacks{&runtime.classes(),
                               dump_threads(runtime, {.with_native_frames = call.has("mixed")},
                                            call.jobs(), call.findings()),
                               hotspot::thread_states(runtime)};
  if (call.has("locks")) {
    call.findings().attempt("the ownable synchronizers", [&] {
      stacks.synchronizers = owned_synchronizers(runtime, call.jobs(), call.findings());
    });
  }
  answer_as_jhsdb(
      call, [&](report::jhsdb::Sheet& text) { write_stacks(text, stacks); },
      [&](report::JsonWriter& json) {
        write_json(json, stacks.dump);
        if (!stacks.synchronizers) return;
        json.objects("synchronizers", *stacks.synchronizers, [&](const auto& owned) {
          json.member("object", owned.second.address);
          json.member("class", runtime.classes()[owned.second.class_id].name);
          json.member("owner", owned.first);
        });
      });
}

}  // namespace

Command jstack_command() {
  return {.name = "jstack",
          .topic = Topic::jhsdb,
          .arguments = "CORE",
          .summary = "the stacks, as `jhsdb jstack` prints them",
          .details =
              "Prints deadlocks and every thread's stack in jhsdb's layout. `threads` tells more.",
          .example = "--locks --core core.1234 --exe /usr/bin/java",
          .options = with_jhsdb_options(
              {{"mixed", "", "add native frames, and the VM's and collector's threads"},
               {"locks", "", "list the java.util.concurrent locks that each thread holds"}}),
          .run = run_jstack,
          .needs = {Part::threads}};
}

}  // namespace vmcore::cli
