#pragma once

#include <functional>
#include <ranges>
#include <string>

#include "vmcore/base/finding.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report::html {

/// Text that is safe between tags and in a quoted attribute, and of bounded length.
std::string escaped(std::string_view text);

/// How a fact is coloured.
enum class Tone { plain, good, warning, bad };
std::string_view name_of(Tone tone);

/// A page under construction. Markup can come only from a format string, which is a literal:
/// every argument is escaped. Each section has an allowance of bytes, which ends its lists.
class Page {
 public:
  static constexpr std::size_t kUsualAllowance = 300'000;

  template <class... Arguments>
  void add(fmt::format_string<std::conditional_t<true, std::string, Arguments>...> markup,
           const Arguments&... arguments) {
    body_ += fmt::format(markup, escaped(fmt::format("{}", arguments))...);
  }

  /// Ends the section before. The first thing on a page, its verdict, needs none.
  void section(std::string_view id, std::string_view title,
               std::size_t allowance = kUsualAllowance);
  bool is_full() const { return body_.size() >= full_at_; }

  /// Calls `write(item)` for up to `most` items while there is room, and returns how many are left.
  template <class Items, class Write>
  [[nodiscard]] std::uint64_t list(const Items& items, std::uint64_t most, const Write& write) {
    std::uint64_t shown = 0;
    for (const auto& item : items) {
      if (shown == most || is_full()) break;
      write(item);
      ++shown;
    }
    return std::ranges::size(items) - shown;
  }
  /// Says how many of `what` are left out, if any, and which command shows them.
  void left_out(std::uint64_t count, std::string_view what, std::string_view command);
  /// Says why a section has no content.
  void unavailable(std::string_view reason);

  /// A fact for the top of the page that links to its section.
  void tile(Tone tone, std::string_view section_id, std::string_view label, std::string_view value);
  /// A count of faults. None is good news only if `is_sure` that none was missed.
  void fault_tile(std::string_view section_id, std::string_view label, std::uint64_t count,
                  bool is_sure);
  /// The lines of a report for the terminal.
  void lines(const std::function<void(TextWriter&)>& write);
  void warnings(std::span<const Finding> findings);

  std::string finish(std::string_view title) const;

 private:
  std::string body_;
  std::string navigation_;
  std::size_t full_at_ = kUsualAllowance;
};

}  // namespace vmcore::report::html
