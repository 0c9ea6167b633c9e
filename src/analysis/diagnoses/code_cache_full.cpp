#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"

namespace vmcore {

void diagnose_code_cache_full(const Summary& summary, std::vector<Diagnosis>& found) {
  constexpr double kFull = 0.95;
  const Gauge* gauge = summary.symptoms.gauge(MemoryPool::code_cache);
  if (gauge == nullptr || (!gauge->has_given_up && !gauge->is_filled_to(kFull))) return;
  found.push_back(
      {.kind = DiagnosisKind::code_cache_full,
       .message = fmt::format("The code cache is full, with {} in use{}. Methods that are not yet "
                              "compiled stay interpreted; raise -XX:ReservedCodeCacheSize.",
                              describe_use(*gauge),
                              gauge->has_given_up ? ", and the compiler is off" : ""),
       .title = "the code cache is full",
       .cause = "full code cache",
       .command = "info"});
}

}  // namespace vmcore
