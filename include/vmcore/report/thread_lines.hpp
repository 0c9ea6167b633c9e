#pragma once

#include "vmcore/model/thread.hpp"
#include "vmcore/report/writers/text_writer.hpp"

// The lines that the thread dumps of jstack and of jhsdb have in common.
namespace vmcore::report {

/// The thread's name and numbers, then its state.
void write_thread_title(TextWriter& text, const JavaThread& thread);
/// What the frame waits for, if `wait` is not null, and the monitors that it holds.
void write_frame_locks(TextWriter& text, const Frame& frame, const LockWait* wait);

}  // namespace vmcore::report
