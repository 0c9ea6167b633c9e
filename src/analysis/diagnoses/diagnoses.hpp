#pragma once

#include "vmcore/analysis/diagnoses.hpp"

// Each adds what it finds, and only what the core has evidence for.

namespace vmcore {

void diagnose_heap_corruption(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_heap_full(const Summary& summary, std::vector<Diagnosis>& found);

}  // namespace vmcore
