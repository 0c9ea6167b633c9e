#include "launcher/python.hpp"

#include <unistd.h>

#include "vmcore/base/error.hpp"

namespace vmcore::launcher {
namespace {

#include "python_paths.inc"

[[noreturn]] void refuse_without_module() {
  throw InputError(
      FindingKind::no_python_module,
      fmt::format("the Python module vmcore is not built or installed with this program; {}",
                  kRemedyWithoutModule));
}

/// Beside the program in a build tree, or else where it is installed.
std::filesystem::path package_folder() {
  for (const char* packages : {"python", kInstalledPackages}) {
    const std::filesystem::path folder = program_path().parent_path() / packages / "vmcore";
    if (std::error_code ignored; exists(folder / "__init__.py", ignored)) {
      return folder.lexically_normal();
    }
  }
  refuse_without_module();
}

}  // namespace

std::filesystem::path program_path() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::vector<std::string> python_command(std::string_view file) {
  const char* chosen = std::getenv("VMCORE_PYTHON");
  return {chosen != nullptr && *chosen != '\0' ? chosen : kConfiguredPython,
          package_folder() / file};
}

void require_python_extension() {
  for (const auto& entry : std::filesystem::directory_iterator(package_folder())) {
    if (entry.path().extension() == ".so") return;
  }
  refuse_without_module();
}

void become(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const std::string reason = std::generic_category().message(errno);
  throw InputError(FindingKind::no_python,
                   fmt::format("cannot start {}: {}; install python3, or name an interpreter in "
                               "VMCORE_PYTHON",
                               command.front(), reason));
}

}  // namespace vmcore::launcher
