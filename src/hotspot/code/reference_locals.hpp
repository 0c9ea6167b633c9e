#pragma once

#include <bitset>
#include <vector>

#include "hotspot/code/method_tables.hpp"

namespace vmcore::hotspot {

/// Which of a method's first local slots hold references. Any further slot is of unknown type.
using LocalSet = std::bitset<256>;

/// The slots that hold a reference on every path to `bci`. The collector updates only those: any
/// other may keep an address long after its object has moved or died. Nothing if that cannot be
/// told, as with subroutines and breakpoints. Throws CorruptData if the bytecodes are not valid.
std::optional<LocalSet> find_reference_locals(Cursor bytecodes,
                                              std::span<const ExceptionHandler> handlers,
                                              const LocalSet& parameters, std::uint32_t bci);

}  // namespace vmcore::hotspot
