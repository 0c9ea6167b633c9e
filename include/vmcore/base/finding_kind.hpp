#pragma once

#include <string_view>

namespace vmcore {

/// What a Finding or an Error is about.
enum class FindingKind {
#define VMCORE_KIND(name) name,
#include "vmcore/base/finding_kinds.inc"
#undef VMCORE_KIND
};

/// As JSON has it.
std::string_view name_of(FindingKind kind);

}  // namespace vmcore
