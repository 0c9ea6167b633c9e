#pragma once

#include "vmcore/analysis/crash/disassembly.hpp"
#include "vmcore/analysis/crash/events.hpp"
#include "vmcore/analysis/diagnoses.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// What happened, in one plain sentence.
std::string describe_ending(const CrashScene& scene, std::span<const Diagnosis> diagnoses = {});

/// A line for each frame.
void write_frame_lines(TextWriter& text, std::span<const Frame> frames);

/// The frames in at most `lines` lines. Those of runtimes and bridges are the first to go.
void write_short_stack(TextWriter& text, std::span<const Frame> frames, std::size_t lines);

enum class Detail { one_screen, all };

/// The crashed thread's top frames and the registers at its signal.
void write_crash(TextWriter& text, const CrashScene& scene, Detail detail);

/// The instruction and the registers, for a crash that has_telling_registers().
void write_registers(TextWriter& text, const CrashScene& scene, Detail detail);

/// A line for each of the first `most`, with the command to run next.
void write_diagnoses(TextWriter& text, std::span<const Diagnosis> diagnoses, std::size_t most);
/// The member "diagnoses".
void write_diagnoses(JsonWriter& json, std::span<const Diagnosis> diagnoses);

/// `top` limits each log to its newest events.
void write_text(TextWriter& text, const VmEvents& events, std::uint64_t top);
void write_json(JsonWriter& json, const VmEvents& events, std::uint64_t top);

void write_text(TextWriter& text, const Disassembly& disassembly);
void write_json(JsonWriter& json, const Disassembly& disassembly);

/// The member "crash".
void write_crash(JsonWriter& json, const CrashScene& scene);

}  // namespace vmcore::report
