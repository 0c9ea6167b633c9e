#include "cli/shell/prompt.hpp"

#include <histedit.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <memory>

#include "vmcore/analysis/top.hpp"
#include "vmcore/base/error.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::cli {
namespace {

/// Empty if there is no place for it.
std::filesystem::path find_history_file() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  std::filesystem::path state = folder_in("XDG_STATE_HOME");
  if (state.empty() && !folder_in("HOME").empty()) state = folder_in("HOME") / ".local/state";
  if (state.empty()) return {};
  std::error_code costs_only_the_history;
  create_directories(state / "vmcore-analyze", costs_only_the_history);
  return state / "vmcore-analyze/history";
}

const char* prompt_text(EditLine* /*editor*/) {
  return "vmcore> ";
}

void list_choices(const std::vector<std::string>& choices) {
  constexpr std::size_t kShown = 40;
  report::Output output(stderr);
  report::TextWriter text(output);
  text.blank();
  for (const std::string& choice : first_of(choices, kShown)) text.line("  {}", choice);
  if (choices.size() > kShown) text.line("  and {} more", with_commas(choices.size() - kShown));
  output.flush();
}

/// So that split_line gives the text back.
std::string as_typed(std::string_view text) {
  std::string typed;
  for (const char each : text) {
    if (std::string_view(" '\"\\").find(each) != std::string_view::npos) typed += '\\';
    typed += each;
  }
  return escape_for_terminal(typed);
}

}  // namespace

Prompt::Prompt(Completer completer)
    : completer_(std::move(completer)),
      history_file_(find_history_file()),
      history_(history_init()) {
  constexpr int kRemembered = 1000;
  std::setlocale(LC_CTYPE, "");
  // The prompt goes with the warnings, so that the answers can be sent to a file.
  editor_ = el_init("vmcore-analyze", stdin, stderr, stderr);
  HistEvent event;
  history(history_, &event, H_SETSIZE, kRemembered);
  history(history_, &event, H_SETUNIQUE, 1);
  history(history_, &event, H_LOAD, history_file_.c_str());
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_PROMPT, prompt_text);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  // The narrow form leaks its copies of the two texts.
  el_wset(editor_, EL_ADDFN, L"complete", L"Complete a word", on_tab);
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_source(editor_, nullptr);
}

Prompt::~Prompt() {
  el_end(editor_);
  history_end(history_);
}

std::optional<std::string> Prompt::read_line() {
  // A handler that does nothing still ends the wait for a key.
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int /*signal*/) {};
  sigaction(SIGINT, &interrupt, nullptr);
  int length = 0;
  const char* line = el_gets(editor_, &length);
  if (line == nullptr) {
    const bool was_interrupted = length < 0 && errno == EINTR;
    std::fputc('\n', stderr);
    return was_interrupted ? std::optional(std::string()) : std::nullopt;
  }
  std::string text(line, std::strcspn(line, "\n"));
  if (text.find_first_not_of(' ') != std::string::npos) {
    HistEvent event;
    history(history_, &event, H_ENTER, text.c_str());
    history(history_, &event, H_SAVE, history_file_.c_str());
  }
  return text;
}

unsigned char Prompt::on_tab(EditLine* editor, int /*key*/) {
  Prompt* prompt = nullptr;
  el_get(editor, EL_CLIENTDATA, &prompt);
  try {
    return prompt->complete();
  } catch (const std::exception&) {
    return CC_ERROR;  // as with an open quote, or a core whose classes cannot be read
  }
}

unsigned char Prompt::complete() {
  const LineInfo* line = el_line(editor_);
  const auto [typed, choices, ending] =
      completer_({line->buffer, line->cursor}, {line->cursor, line->lastchar});
  if (choices.empty()) return CC_ERROR;

  const std::string& first = choices.front();
  auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(first, choices.back()).in1 - first.begin());
  while (shared > typed.size() && (first[shared] & 0xc0) == 0x80) --shared;
  std::string rest = as_typed(first.substr(0, shared).substr(typed.size()));
  if (choices.size() == 1) rest += ending;
  if (!rest.empty()) return el_insertstr(editor_, rest.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  list_choices(choices);
  return CC_REDISPLAY;
}

std::vector<std::string> split_line(const std::string& line) {
  const std::unique_ptr<Tokenizer, void (*)(Tokenizer*)> tokenizer(tok_init(" \t\r\n"), tok_end);
  int count = 0;
  const char** words = nullptr;
  if (tok_str(tokenizer.get(), line.c_str(), &count, &words) != 0)
    throw UsageError(FindingKind::bad_arguments,
                     "a quote is not closed; put \\ before one that is text");
  return {words, words + count};
}

}  // namespace vmcore::cli
