#pragma once

#include <functional>
#include <optional>

#include "cli/command_line.hpp"
#include "cli/numbers.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/dump/dump.hpp"
#include "vmcore/report/masker.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::cli {

/// The version of the JSON that every command prints.
inline constexpr int kSchema = 1;

/// One run of a command: its arguments, its dump, and the way its answer gets out.
class Invocation {
 public:
  /// `kept` is the core of argument 0, if the caller keeps it open from command to command.
  Invocation(const Request& request, report::Output& output, const Dump* kept = nullptr,
             report::JsonDialect dialect = report::JsonDialect::standard)
      : request_(request), output_(output), kept_(kept), dialect_(dialect) {}

  /// Argument 0 is the core.
  const std::vector<std::string>& arguments() const { return request_.arguments; }
  std::string argument_or(std::size_t index, std::string_view fallback) const;
  bool has(std::string_view option) const { return request_.options.contains(option); }
  /// Empty if it was not given.
  std::string option(std::string_view name) const;

  unsigned jobs() const;
  /// --top, or else `text_default` for text and everything for JSON.
  std::uint64_t top(std::uint64_t text_default = kAll) const;
  OpenOptions open_options() const;
  Progress progress() const;
  report::Secrets secrets() const;

  /// Opens the core on first use.
  const Dump& dump();
  bool has_open_dump() const { return kept_ != nullptr || dump_; }
  /// Both throw InputError, naming the command, if the VM's back end reads too little for it.
  const Runtime& runtime() { return runtime_of(dump()); }
  const Runtime& runtime_of(const Dump& dump) const;
  /// For a command that can do without a VM: null unless there is one with that part.
  const Runtime* runtime_with(Part part) {
    return !dump().unsupported_vm() && runtime().has(part) ? &runtime() : nullptr;
  }
  /// The dump's graph, whose findings then bear on the answer.
  const HeapGraph& graph();
  report::Output& output() { return output_; }
  Findings& findings() { return findings_; }
  /// For the results about the core, if that is open.
  report::Masker masker();
  /// The findings so far, with those of the dump and the graph, masked as secrets() says.
  std::vector<Finding> collect_warnings();

  /// Prints a result through its write_text or write_json, with the findings.
  template <class Result, class... Limit>
  void answer(const Result& result, Limit... limit) {
    answer_with([&](report::TextWriter& text) { write_text(text, result, limit...); },
                [&](report::JsonWriter& json) { write_json(json, result, limit...); });
  }
  void answer_with(const std::function<void(report::TextWriter&)>& text,
                   const std::function<void(report::JsonWriter&)>& json_members);

  /// Complete or partial by the findings, unless the command has set another.
  ExitStatus status() const {
    return status_.value_or(findings_.complete() ? kComplete : kPartial);
  }
  void set_status(ExitStatus status) { status_ = status; }

 private:
  const Request& request_;
  report::Output& output_;
  std::optional<Dump> dump_;
  const HeapGraph* graph_ = nullptr;
  Findings findings_;
  std::optional<ExitStatus> status_;
  const Dump* kept_;
  report::JsonDialect dialect_;
};

/// Prints "vmcore-analyze: message" on standard error, escaped.
void complain(std::string_view message);

}  // namespace vmcore::cli
