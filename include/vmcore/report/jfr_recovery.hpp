#pragma once

#include "vmcore/formats/jfr_recovery.hpp"
#include "vmcore/report/jfr.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const jfr::Recovery& recovery, std::uint64_t top);
void write_json(JsonWriter& json, const jfr::Recovery& recovery, std::uint64_t top);

/// How many events a summary shows.
inline constexpr std::size_t kLastEvents = 5;

/// The part of a summary that is about the recording: nothing or null if there is none.
void write_text(TextWriter& text, const std::optional<jfr::LastEvents>& last);
void write_json(JsonWriter& json, const std::optional<jfr::LastEvents>& last);

/// Which recordings were running, and how to get at their events.
std::string describe_recording(const jfr::LastEvents& last);
/// How many fields are masked, and how to see them.
std::string describe_masked_fields(const jfr::LastEvents& last);
/// The end, type, thread and fields of an event, each short enough for a table.
std::vector<std::string> event_cells(const jfr::Event& event);

}  // namespace vmcore::report
