#pragma once

#include "vmcore/model/thread.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// A frame as jstack writes it, then its monitors and any values. `wait` is for the newest Java
/// frame of a thread that waits for a lock.
void write_frame(TextWriter& text, const Frame& frame, const LockWait* wait = nullptr);
/// The frame's first line alone.
void write_frame_line(TextWriter& text, const Frame& frame);
/// The members of a frame's JSON object. `with_values` adds `locals` and `stack`.
void write_frame_members(JsonWriter& json, const Frame& frame, bool with_values = false);

/// A thread's name in quotes. Most virtual threads have none, and are shown as "#31".
std::string show_thread(std::string_view name, std::int64_t id, std::size_t characters);
/// "a java.lang.Object" or "a java.lang.Class for a.B".
std::string show_type(const ObjectType& type);
/// "<0x00000000ffd05888> (a java.lang.Object)".
std::string show_lock(Address object, const ObjectType& type);

}  // namespace vmcore::report
