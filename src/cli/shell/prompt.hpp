#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

struct editline;
struct history;

namespace vmcore::cli {

struct Completion {
  std::string typed;                 ///< the start of the word at the cursor
  std::vector<std::string> choices;  ///< those that begin with it, sorted
  char ending = ' ';                 ///< follows a whole word
};

/// Reads lines from the terminal, with editing, history and completion.
class Prompt {
 public:
  /// Is given the line before the cursor, and after it.
  using Completer = std::function<Completion(const std::string&, const std::string&)>;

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
