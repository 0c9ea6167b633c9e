#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

struct editline;
struct history;

namespace vmcore::cli {

/// Reads lines from the terminal, with editing, history and completion.
class Prompt {
 public:
  /// Gives the ways to finish the last of the words, which may be empty.
  using Completer = std::function<std::vector<std::string>(const std::vector<std::string>& words)>;

  explicit Prompt(Completer completer);
  ~Prompt();
  Prompt(const Prompt&) = delete;
  Prompt& operator=(const Prompt&) = delete;

  /// Nothing at the end of input. Ctrl-C gives an empty line.
  std::optional<std::string> read_line();

 private:
  static unsigned char on_tab(editline* editor, int key);
  unsigned char complete();

  Completer completer_;
  std::filesystem::path history_file_;
  editline* editor_;
  struct history* history_;
};

/// Splits at spaces, with quotes and backslashes as in sh. Throws UsageError for an open quote.
std::vector<std::string> split_line(const std::string& line);

}  // namespace vmcore::cli
