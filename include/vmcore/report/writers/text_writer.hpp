#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "vmcore/base/datum.hpp"
#include "vmcore/report/writers/output.hpp"

namespace vmcore::report {

/// Writes lines for a terminal. Each is escaped whole, so no report can forget to.
class TextWriter {
 public:
  explicit TextWriter(Output& output) : output_(output) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write_line(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  /// A line that needs no formatting.
  void write_line(std::string_view text);
  /// A line that starts with a tab, which line() would escape.
  template <class... Arguments>
  void tabbed_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    output_.put('\t');
    line(format, std::forward<Arguments>(arguments)...);
  }
  /// The same with no formatting. `prefix` must be the program's own, as it is not escaped.
  void write_tabbed_line(std::string_view prefix, std::string_view text);
  /// Words broken into lines that fit a terminal.
  void paragraph(std::string_view words, std::size_t indent = 0);
  void blank() { output_.put('\n'); }

  /// Says how many of `total` a list that shows `shown` leaves out, if any.
  void omitted(std::uint64_t shown, std::uint64_t total);

 private:
  Output& output_;
};

/// Rows in aligned columns.
class Table {
 public:
  /// One character per column: '<' aligns left and '>' right.
  explicit Table(std::string_view alignments) : alignments_(alignments) {}

  void row(std::vector<std::string> cells);
  void write(TextWriter& text, std::size_t indent = 0) const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

/// In double quotes, with quotes and backslashes escaped, and cut after `characters`.
std::string quote(std::string_view text, std::size_t characters);

}  // namespace vmcore::report
