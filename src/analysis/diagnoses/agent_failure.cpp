#include <algorithm>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_agent_failure(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  constexpr std::size_t kCharacters = 300;
  const std::optional<AgentFailure>& failure = scene.causes.agent_failure;
  if (!failure) return;
  const std::string agent = failure->agent.empty() ? "an agent" : "the agent " + failure->agent;
  std::string text = failure->message ? ": " + shorten(*failure->message, kCharacters) : "";
  std::ranges::replace(text, '\n', ' ');
  const std::optional<Frame>& site = failure->thrown_at;
  found.push_back(of_crash(
      scene,
      {.kind = DiagnosisKind::agent_failure,
       .message = fmt::format("The VM gave up because {} threw {}{}{}.", agent, failure->exception,
                              site ? " at " + frame_name(*site) : "", text),
       .title = agent + " failed to start",
       .cause = fmt::format("agent threw {}{}", failure->exception,
                            site ? " at " + name_java_site(*site, Line::kept) : ""),
       .command = "exceptions",
       .is_site_a_bystander = true}));
}

}  // namespace vmcore
