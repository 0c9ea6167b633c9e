#pragma once

#include <vector>

#include "hotspot/classes/klass_reader.hpp"

namespace vmcore::hotspot {

/// The classes of the CDS archive that no loader lists. The archive's part of the heap holds
/// objects of them, which a walk must be able to step over.
std::vector<JavaClass> find_archived_classes(const Vm& vm, const KlassReader& klasses,
                                             const ClassTable& loaded);

}  // namespace vmcore::hotspot
