#pragma once

#include <string>
#include <vector>

#include "vmcore/analysis/top.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct ObjectList {
  const ClassTable* classes = nullptr;
  std::vector<HeapObject> objects;  ///< the first `top`, in address order
  std::uint64_t count = 0;          ///< of all that match
};

/// The instances of exactly these classes.
ObjectList find_objects(const Runtime& runtime, const std::vector<const JavaClass*>& classes,
                        std::uint64_t top, unsigned jobs, Findings& findings);

struct FoundString {
  Address address;
  std::string text;  ///< cut at Limits::kValueCharacters
};

struct StringList {
  std::vector<FoundString> strings;  ///< the first `top`, in address order
  std::uint64_t count = 0;           ///< of all that match
};

/// The Strings that contain `text`, which is UTF-8.
StringList find_strings(const Runtime& runtime, std::string_view text, std::uint64_t top,
                        unsigned jobs, Findings& findings);

}  // namespace vmcore
