#pragma once

#include "vmcore/analysis/diagnoses.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// What happened, in one plain sentence.
std::string describe_ending(const CrashScene& scene, std::span<const Diagnosis> diagnoses = {});

/// A line for each frame.
void write_frame_lines(TextWriter& text, std::span<const Frame> frames);

/// The crashed thread's top frames and the registers at its signal, in at most 18 lines.
void write_crash(TextWriter& text, const CrashScene& scene);

/// The registers of a thread that raises a signal itself say nothing about why.
bool has_telling_registers(const CrashScene& scene);
/// Only for a crash that has such registers.
void write_registers(TextWriter& text, const Crash& crash);

/// The member "crash".
void write_crash(JsonWriter& json, const CrashScene& scene);

}  // namespace vmcore::report
