#pragma once

#include "vmcore/base/limits.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore {

/// The value of a String, an enum, a date or another of the JDK's value types, as people read it.
/// Text is cut after `most` characters. Nothing for any other object, for one that is half built,
/// and where a JDK lays the class out in an unknown way. Throws CorruptData.
std::optional<std::string> display_text(const Object& object,
                                        std::size_t most = Limits::kValueCharacters);

}  // namespace vmcore
