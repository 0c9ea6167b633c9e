#pragma once

#include "vmcore/model/object.hpp"

// What the JDK's classes record of a java.lang.Thread. All throw CorruptData.
namespace vmcore {

std::int64_t id_of_thread(const Object& thread);
std::string name_of_thread(const Object& thread);
/// Only for a thread that is known to have started.
bool has_thread_ended(const Object& thread);

struct ThreadLocalEntry {
  Address entry;
  Address key;  ///< null once the ThreadLocal is collected
  Address value;
};

/// The inheritable ones too.
std::vector<ThreadLocalEntry> thread_locals_of(const Object& thread);

}  // namespace vmcore
