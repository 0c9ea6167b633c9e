#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/analysis/graph/paths.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

enum class Verdict { clean, corrupt, inconclusive };

std::string_view name_of(Verdict verdict);

/// "objects, references, ...".
std::string check_names();

struct VerifyOptions {
  std::vector<std::string> checks;  ///< of check_names(); empty for all
  unsigned jobs = 1;
};

/// Damage that starts where an array ends, as a write past its end leaves it.
struct Overrun {
  HeapObject array;
  std::uint32_t length = 0;
  std::optional<std::string> text;  ///< what was written, if it reads as text
  Address moved_to;                 ///< where the collection in progress has copied the array
  std::vector<PathStep> referrers;  ///< the first few
};

/// Damage to a block of malloc, which a write past the end of the one before most often does.
struct DamagedBlock {
  Address address;
  Address before;  ///< null for the first block of a heap
  std::uint64_t before_bytes = 0;
  Address owner;  ///< the Java object that holds the block before; may be null
  const JavaClass* owner_class = nullptr;
};

/// One piece of damage, with all that follows from it.
struct Defect : Finding {
  std::string check;
  Address object;  ///< the damaged object, or the one that holds the bad reference
  const JavaClass* java_class = nullptr;
  std::optional<std::string> field;
  std::vector<std::uint8_t> found;    ///< the bytes at `address`
  std::vector<HeapObject> preceding;  ///< up to three, in address order
  std::optional<Overrun> overrun;
  std::uint64_t follow_ons = 0;     ///< further findings that this one explains
  Address target;                   ///< where a bad reference leads
  Address moved_to;                 ///< where the collection in progress has copied `object`
  std::vector<PathStep> referrers;  ///< the first few of `object`, for the first few defects
  bool ended_process = false;       ///< the thread that crashed ran into it
  std::optional<DamagedBlock> block;
};

struct CheckResult {
  std::string_view name;
  Verdict verdict = Verdict::clean;
  std::uint64_t examined = 0;
  std::string_view unit;  ///< what `examined` counts, in the plural
};

struct Verification {
  const ClassTable* classes = nullptr;
  Verdict verdict = Verdict::clean;
  std::vector<CheckResult> checks;
  std::vector<Defect> defects;    ///< what ended the process, then the corrupt ones, by address
  bool has_more_defects = false;  ///< more than Limits::kFindings
};

/// The damage to malloc's blocks on which the C library crashed or aborted, if there is any.
std::optional<Defect> find_fatal_malloc_damage(const Runtime& runtime, unsigned jobs);

/// Looks for damage. Unless the verdict is clean, one finding that says so goes to `findings`.
/// Throws UsageError for an unknown check.
Verification verify(const Runtime& runtime, const VerifyOptions& options, Findings& findings);

}  // namespace vmcore
