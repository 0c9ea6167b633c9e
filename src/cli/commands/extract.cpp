#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "cli/output_option.hpp"
#include "vmcore/report/export.hpp"

namespace vmcore::cli {
namespace {

void run_extract(Invocation& call) {
  const std::filesystem::path path = required_output(call, "classes.jar");
  if (path.extension() == ".class")
    throw UsageError(FindingKind::bad_option,
                     "`extract` writes a jar; give -o a name that ends in .jar");
  const std::string& glob = call.arguments()[1];
  std::vector<const JavaClass*> classes = classes_argument(call.runtime(), glob);
  std::erase_if(classes, [](const JavaClass* each) { return each->is_array; });
  if (classes.empty()) {
    throw UsageError(
        FindingKind::unknown_class,
        fmt::format("no class that has a class file matches {}; `classes` lists them", glob));
  }
  call.answer(write_jar(call.runtime(), classes, path, call.findings()));
}

}  // namespace

Command extract_command() {
  return {.name = "extract",
          .topic = Topic::classes,
          .arguments = "CORE GLOB",
          .summary = "rebuild class files, for a decompiler",
          .details =
              "Writes a jar of the classes that match GLOB as the VM had them: after the changes "
              "of agents, and with generated and hidden classes.",
          .example = "core.1234 'com.example.*' -o classes.jar",
          .options = {{"output,o", "FILE", "the file to write, or - for standard output"}},
          .run = run_extract,
          .needs = {Part::class_files}};
}

}  // namespace vmcore::cli
