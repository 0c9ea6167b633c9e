#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"

namespace vmcore {

void diagnose_direct_memory(const Summary& summary, std::vector<Diagnosis>& found) {
  constexpr double kNearlyFull = 0.85;
  // A full gauge alone is normal, since buffers are freed only by a collection. So is an old error.
  const Gauge* gauge = summary.symptoms.gauge(MemoryPool::direct_memory);
  if (!summary.symptoms.was_refused_direct_memory || gauge == nullptr ||
      !gauge->is_filled_to(kNearlyFull))
    return;
  found.push_back({.kind = DiagnosisKind::native_memory,
                   .message = fmt::format("Direct memory ran out: instances of "
                                          "java.nio.DirectByteBuffer hold {}, and the heap has an "
                                          "OutOfMemoryError for one more.",
                                          describe_use(*gauge)),
                   .title = "direct memory ran out",
                   .cause = "lack of direct memory",
                   .command = "leaks"});
}

}  // namespace vmcore
