#pragma once

#include "vmcore/formats/jfr.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// `top` is the number of types to list. Types without events are left out.
void write_text(TextWriter& text, const jfr::EventCounts& counts, std::uint64_t top);
void write_json(JsonWriter& json, const jfr::EventCounts& counts, std::uint64_t top);

/// An event as the JDK's `jfr print` lays it out, or as the members of an object. `frames` is the
/// number of frames to show of each stack.
void write_text(TextWriter& text, const jfr::Event& event, std::uint64_t frames);
void write_json(JsonWriter& json, const jfr::Event& event, std::uint64_t frames);

}  // namespace vmcore::report
