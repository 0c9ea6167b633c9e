#include "cli/invocation.hpp"

#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/base/parallel.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::cli {
namespace {

void print_warnings(const std::vector<Finding>& warnings) {
  constexpr std::size_t kShown = 10;
  for (const Finding& each : first_of(warnings, kShown)) {
    complain(
        fmt::format("{}: {}", each.severity == Severity::note ? "note" : "warning", each.message));
  }
  if (warnings.size() > kShown) {
    complain(fmt::format("and {} more; --json lists them", warnings.size() - kShown));
  }
}

}  // namespace

void complain(std::string_view message) {
  std::fputs(fmt::format("vmcore-analyze: {}\n", escape_for_terminal(message)).c_str(), stderr);
}

std::string Invocation::argument_or(std::size_t index, std::string_view fallback) const {
  return index < arguments().size() ? arguments()[index] : std::string(fallback);
}

std::string Invocation::option(std::string_view name) const {
  const auto found = request_.options.find(name);
  return found != request_.options.end() ? found->second : "";
}

unsigned Invocation::jobs() const {
  return std::min<std::uint64_t>(
      has("jobs") ? count_argument(option("jobs"), "--jobs") : available_cpus(), Limits::kJobs);
}

std::uint64_t Invocation::top(std::uint64_t text_default) const {
  if (has("top")) return option("top") == "all" ? kAll : count_argument(option("top"), "--top");
  return has("json") ? kAll : text_default;
}

OpenOptions Invocation::open_options() const {
  return {option("sysroot"),  option("libjvm"),
          option("structs"),  has("verbose") ? Log::verbose() : Log(),
          progress(),         !has("no-cache"),
          option("classpath")};
}

Progress Invocation::progress() const {
  // A log line would land in the middle of the bar.
  return has("quiet") || has("verbose") ? Progress::hidden : Progress::on_terminal;
}

report::Secrets Invocation::secrets() const {
  return request_.command->masks_secrets && !has("show-secrets") ? report::Secrets::masked
                                                                 : report::Secrets::shown;
}

report::Masker Invocation::masker() {
  return report::Masker(secrets(), has_open_dump() ? &dump().process() : nullptr);
}

const Dump& Invocation::dump() {
  if (kept_ != nullptr) return *kept_;
  if (!dump_) {
    // A mistyped number is reported before any work is done.
    jobs();
    top();
    dump_.emplace(arguments().at(0), open_options());
  }
  return *dump_;
}

const Runtime& Invocation::runtime_of(const Dump& dump) const {
  const Runtime& runtime = dump.runtime();
  const auto works = [&](const Command& command) {
    return std::ranges::all_of(command.needs, [&](Part part) { return runtime.has(part); });
  };
  if (works(*request_.command)) return runtime;
  std::vector<std::string_view> working;
  for (const Command& each : all_commands()) {
    if (works(each) && each.topic != Topic::jhsdb) working.push_back(each.name);
  }
  throw InputError(
      FindingKind::unsupported_vm,
      fmt::format("`{}` is not supported for {}; the commands that work are `{}`",
                  request_.command->name, runtime.vm().name, fmt::join(working, "`, `")));
}

const HeapGraph& Invocation::graph() {
  runtime();
  graph_ = &dump().graph(jobs());
  return *graph_;
}

std::vector<Finding> Invocation::collect_warnings() {
  if (kept_ != nullptr) findings_.add_all(kept_->findings());
  if (dump_) findings_.add_all(dump_->findings());
  if (graph_ != nullptr) findings_.add_all(graph_->findings());
  std::vector<Finding> warnings = findings_.list();
  const report::Masker warning_masker = masker();
  for (Finding& warning : warnings) warning_masker.mask(warning);
  if (findings_.dropped() != 0) {
    warnings.push_back(
        {FindingKind::more_warnings, Severity::note, Address(),
         fmt::format("{} left out", counted(findings_.dropped(), "further warning"))});
  }
  return warnings;
}

void Invocation::answer_with(const std::function<void(report::TextWriter&)>& text,
                             const std::function<void(report::JsonWriter&)>& json_members) {
  if (!has("json")) {
    report::TextWriter writer(output_);
    text(writer);
    output_.flush();
    const std::vector<Finding> warnings = collect_warnings();
    if (!has("quiet")) print_warnings(warnings);
    return;
  }
  report::JsonWriter json(output_, dialect_);
  json.object([&] {
    json.member("schema", kSchema);
    json.member("command", request_.command->name);
    // Long lists are read while they are written, so the warnings are known only afterwards.
    json_members(json);
    json.objects("warnings", collect_warnings(), [&](const Finding& each) {
      json.member("kind", name_of(each.kind));
      json.member("severity", name_of(each.severity));
      json.reference("address", each.address);
      json.member("message", each.message);
    });
    json.member("complete", findings_.complete());
  });
  output_.put('\n');
}

}  // namespace vmcore::cli
