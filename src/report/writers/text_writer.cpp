#include "vmcore/report/writers/text_writer.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore::report {

void TextWriter::write_line(std::string_view text) {
  needs_no_escapes(text) ? output_.write(text) : output_.write(escape_for_terminal(text));
  output_.put('\n');
}

void TextWriter::write_tabbed_line(std::string_view prefix, std::string_view text) {
  output_.put('\t');
  output_.write(prefix);
  write_line(text);
}

void TextWriter::paragraph(std::string_view words, std::size_t indent) {
  constexpr std::size_t kWidth = 80;
  while (!words.empty()) {
    std::size_t end =
        words.size() + indent <= kWidth ? words.size() : words.rfind(' ', kWidth - indent);
    if (end == std::string_view::npos) end = std::min(words.find(' '), words.size());
    line("{:{}}{}", "", indent, words.substr(0, end));
    words.remove_prefix(std::min(end + 1, words.size()));
  }
}

void TextWriter::omitted(std::uint64_t shown, std::uint64_t total) {
  if (shown < total) line("... and {} more; --top all shows every one", with_commas(total - shown));
}

void Table::row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = escape_for_terminal(cell);
  cells.resize(alignments_.size());
  rows_.push_back(std::move(cells));
}

void Table::write(TextWriter& text, std::size_t indent) const {
  // One long cell must not push every row off the screen.
  constexpr std::size_t kWidestColumn = 56;
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& cells : rows_) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t width = character_count(cells[i]);
      if (width <= kWidestColumn) widths[i] = std::max(widths[i], width);
    }
  }
  for (const auto& cells : rows_) {
    std::string line(indent, ' ');
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (widths[i] == 0 && cells[i].empty()) continue;
      const std::string padding(widths[i] - std::min(widths[i], character_count(cells[i])), ' ');
      line += alignments_[i] == '>' ? padding + cells[i] : cells[i] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text.line("{}", line);
  }
}

std::string quote(std::string_view text, std::size_t characters) {
  std::string quoted = "\"";
  for (const char byte : shorten(text, characters)) {
    if (byte == '"' || byte == '\\') quoted += '\\';
    quoted += byte;
  }
  return quoted + '"';
}

}  // namespace vmcore::report
