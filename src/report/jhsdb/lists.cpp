#include "report/jhsdb/spelling.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/jhsdb.hpp"

namespace vmcore::report::jhsdb {
namespace {

std::string as_option(const Setting& flag) {
  if (const auto* on = std::get_if<bool>(&flag.value))
    return fmt::format("-XX:{}{}", *on ? '+' : '-', flag.name);
  if (const auto* words = std::get_if<std::string>(&flag.value))
    return fmt::format("-XX:{}=\"{}\"", flag.name, *words);
  const auto* number = std::get_if<double>(&flag.value);
  return fmt::format("-XX:{}={}", flag.name,
                     number != nullptr ? java_double(*number) : show(flag.value));
}

}  // namespace

void Sheet::cells(std::initializer_list<std::string_view> row) {
  for (const std::string_view& cell : row) {
    rows_.write(escape_for_terminal(cell));
    rows_.put(&cell + 1 == row.end() ? '\n' : '\t');
  }
}

void write_banner(Sheet& text, std::string_view core, std::string_view executable,
                  const VmInfo& vm) {
  text.line("Attaching to core {} from executable {}, please wait...", core, executable);
  text.line("Debugger attached successfully.");
  text.line("{} compiler detected.",
            vm.name.find("Client") != std::string::npos ? "Client" : "Server");
  text.line("JVM version is {}", vm.version);
}

void write_histogram(Sheet& text, const Histogram& histogram) {
  text.line("Object Histogram:");
  text.blank();
  text.cells({"num ", "  #instances", "#bytes", "Class description"});
  text.line("{:-<74}", "");
  std::size_t rank = 0;
  for (const HistogramRow& row : histogram.rows) {
    text.cells({fmt::format("{}:", ++rank), "", fmt::to_string(row.instances),
                fmt::to_string(row.bytes), external_name(row.java_class->name)});
  }
  text.cells({"Total : ", fmt::to_string(histogram.total.instances),
              fmt::to_string(histogram.total.bytes)});
}

void write_loaders(Sheet& text, std::span<const LoaderStatistics> loaders) {
  text.cells({"class_loader", "classes", "bytes", "parent_loader", "alive?", "type"});
  text.blank();
  Tally total;
  std::size_t alive = 0;
  for (const LoaderStatistics& loader : loaders) {
    std::string type = loader.address ? "    null!    " : "<internal>";
    if (loader.java_class != nullptr)
      type = internal_name(loader.java_class) + '@' + padded(loader.java_class->address);
    text.cells({loader.address ? padded(loader.address) : "<bootstrap>",
                fmt::to_string(loader.classes), fmt::to_string(loader.metadata_bytes),
                loader.parent ? padded(loader.parent) : "  null  ",
                loader.is_alive ? "live" : "dead", type});
    total.instances += loader.classes;
    total.bytes += loader.metadata_bytes;
    alive += loader.is_alive ? 1 : 0;
  }
  text.blank();
  text.cells({fmt::format("total = {}", loaders.size()), fmt::to_string(total.instances),
              fmt::to_string(total.bytes), "    N/A    ",
              fmt::format("alive={}, dead={}", alive, loaders.size() - alive), "    N/A    "});
}

void write_finalizers(Sheet& text, const PendingFinalizers& pending) {
  text.line("Number of objects pending for finalization: {}", pending.count);
  if (pending.classes.empty()) return;
  text.blank();
  text.cells({"Count", "Class description"});
  text.line("{:-<55}", "");
  for (const auto& [java_class, count] : pending.classes)
    text.cells({fmt::to_string(count), external_name(java_class->name)});
}

void write_mappings(Sheet& text, const Process& process) {
  for (const Module& module : process.modules) {
    if (module.is_elf)
      text.cells(
          {padded(module.range.begin), fmt::format("{}K", module.range.size() >> 10), module.path});
  }
}

void write_properties(Sheet& text, std::span<const Setting> properties) {
  for (const Setting& each : properties) text.line("{} = {}", each.name, show(each.value));
}

void write_flags(Sheet& text, std::span<const Setting> flags, const CommandLine& line) {
  std::string options;
  for (const Setting& flag : flags) {
    if (!flag.origin.empty()) options += as_option(flag) + ' ';
  }
  text.line("Non-default VM flags: {}", options);
  text.line("Command line:  {}", fmt::join(line.jvm_args, " "));
}

void write_counters(Sheet& text, std::span<const Setting> counters,
                    const std::map<std::string, std::string_view>& units) {
  for (const Setting& counter : counters) {
    const auto unit = units.find(counter.name);
    text.line("{}={}{}", counter.name, show(counter.value),
              unit != units.end() ? fmt::format(" {}", unit->second) : "");
  }
}

}  // namespace vmcore::report::jhsdb
