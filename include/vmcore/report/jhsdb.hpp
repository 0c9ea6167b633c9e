#pragma once

#include <functional>

#include "vmcore/analysis/heap_layout.hpp"
#include "vmcore/analysis/histogram.hpp"
#include "vmcore/analysis/info.hpp"
#include "vmcore/analysis/jhsdb.hpp"
#include "vmcore/analysis/threads.hpp"
#include "vmcore/report/writers/text_writer.hpp"

// Text in the layouts of jhsdb, for the scripts that parse those.
namespace vmcore::report::jhsdb {

class Sheet : public TextWriter {
 public:
  explicit Sheet(Output& output) : TextWriter(output), rows_(output) {}

  /// A line with tabs between its cells, each of them escaped.
  void cells(std::initializer_list<std::string_view> row);

 private:
  Output& rows_;
};

/// The four lines that each of its tools starts with.
void write_banner(Sheet& text, std::string_view core, std::string_view executable,
                  const VmInfo& vm);

struct Stacks {
  const ClassTable* classes = nullptr;
  ThreadDump dump;
  std::map<Address, std::string_view> vm_states;
  std::optional<OwnedSynchronizers> synchronizers;
};

void write_stacks(Sheet& text, const Stacks& stacks);

void write_histogram(Sheet& text, const Histogram& histogram);
void write_heap(Sheet& text, const HeapLayout& layout, const Info& info);
void write_loaders(Sheet& text, std::span<const LoaderStatistics> loaders);
void write_finalizers(Sheet& text, const PendingFinalizers& pending);
void write_mappings(Sheet& text, const Process& process);

void write_properties(Sheet& text, std::span<const Setting> properties);
void write_flags(Sheet& text, std::span<const Setting> flags, const CommandLine& line);
void write_counters(Sheet& text, std::span<const Setting> counters,
                    const std::map<std::string, std::string_view>& units);

}  // namespace vmcore::report::jhsdb
