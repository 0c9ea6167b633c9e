#include "formats/jfr/recovery/chunk_writer.hpp"
#include "formats/jfr/recovery/repository.hpp"
#include "vmcore/formats/jfr_recovery.hpp"
#include "vmcore/formats/output_file.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::jfr {
namespace {

std::vector<std::uint8_t> chunk_of(std::span<const Salvage::RawEvent> events,
                                   const Salvage& salvage, const RecorderStatus& status,
                                   const FlightRecorder& recorder, Findings& findings) {
  ChunkWriter writer(salvage, {status.start_ns, status.start_ticks, status.ticks_per_second},
                     findings);
  for (const Salvage::RawEvent& event : events) writer.add_event(event.bytes);
  return writer.finish(recorder);
}

std::shared_ptr<const FlightRecorder> require_recorder(const Runtime& runtime) {
  if (auto recorder = runtime.flight_recorder()) return recorder;
  throw InputError(FindingKind::no_recording,
                   "there is no recording in this core: none was running; start the VM with "
                   "-XX:StartFlightRecording to have one next time");
}

void note_what_is_elsewhere(const RecorderStatus& status, bool has_repository, Findings& findings) {
  if (!status.crash_file.empty()) {
    findings.add({FindingKind::already_written, Severity::inconclusive, Address(),
                  fmt::format("the VM's crash handler already wrote the recording to {}, and only "
                              "some of its events stayed in memory",
                              status.crash_file)});
  } else if (!status.open_chunk.empty() && !has_repository) {
    const std::string folder = std::filesystem::path(status.open_chunk).parent_path();
    findings.add(
        {FindingKind::events_on_disk, Severity::note, Address(),
         fmt::format("earlier events are on disk; `-o FILE --repository {}` joins them", folder)});
  }
}

}  // namespace

std::vector<std::uint8_t> recover_in_memory(const Runtime& runtime, Findings& findings) {
  const std::shared_ptr<const FlightRecorder> recorder = require_recorder(runtime);
  const RecorderStatus status = recorder->status();
  note_what_is_elsewhere(status, false, findings);
  const Salvage found = salvage(*recorder, findings);
  return chunk_of(found.events, found, status, *recorder, findings);
}

Recovery recover(const Runtime& runtime, const RecoveryOptions& options, Findings& findings) {
  const std::shared_ptr<const FlightRecorder> recorder = require_recorder(runtime);
  Recovery result{options.file, recorder->status()};
  const RecorderStatus& status = result.status;
  if (!status.crash_file.empty() && !options.even_if_written) {
    throw InputError(FindingKind::already_written,
                     fmt::format("the VM's crash handler already wrote the recording to {}; read "
                                 "that, or if it is lost, add --force for what stayed in memory",
                                 status.crash_file));
  }
  const bool joins = !options.repository.empty() && !status.open_chunk.empty();
  if (!options.repository.empty() && !joins) {
    findings.add({FindingKind::no_repository, Severity::note, Address(),
                  "the VM was not writing to a repository, so --repository adds nothing"});
  }
  note_what_is_elsewhere(status, joins, findings);

  OutputFile out(options.file);
  const std::vector<ChunkFile> chunks =
      joins ? list_repository(options.repository, status, options.file) : std::vector<ChunkFile>();
  const bool can_read_back = !is_standard_output(options.file);
  std::vector<std::uint8_t> copy;
  const auto write = [&](Bytes bytes) {
    out.append(as_text(bytes));
    result.bytes += bytes.size();
    if (!can_read_back) copy.insert(copy.end(), bytes.begin(), bytes.end());
  };
  const Salvage found = salvage(*recorder, findings);
  if (joins) {
    result.events_from_core = join_repository(chunks, status, found, *recorder, write, findings);
  } else {
    result.events_from_core = found.events.size();
    write(chunk_of(found.events, found, status, *recorder, findings));
  }
  out.commit();
  result.counts =
      can_read_back ? count_events(options.file, findings) : count_events(Bytes(copy), findings);
  return result;
}

std::optional<LastEvents> last_events(const Runtime& runtime, std::size_t count,
                                      Findings& findings) {
  std::optional<LastEvents> last;
  Findings met;
  met.attempt("the flight recording", [&] {
    const std::shared_ptr<const FlightRecorder> recorder = runtime.flight_recorder();
    if (!recorder) return;
    last = LastEvents{recorder->status()};
    const Salvage found = salvage(*recorder, met);
    last->events_in_memory = found.events.size();
    const std::vector<std::uint8_t> chunk =
        chunk_of(std::span(found.events).last(std::min(count, found.events.size())), found,
                 last->status, *recorder, met);
    EventReader events(chunk, "*", met);
    while (std::optional<Event> event = events.next()) last->events.push_back(std::move(*event));
  });
  // Findings that matter only when the recording is written are left out of a summary.
  for (const Finding& finding : met.list()) {
    if (finding.severity != Severity::note) findings.add(finding);
  }
  return last;
}

}  // namespace vmcore::jfr
