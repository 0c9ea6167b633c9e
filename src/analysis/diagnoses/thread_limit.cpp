#include <algorithm>
#include <map>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_thread_limit(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  const bool died_of_it = scene.crash && scene.crash->kind == CrashKind::out_of_memory &&
                          scene.crash->message.find("unable to create") != std::string::npos;
  if ((!died_of_it && !summary.symptoms.was_refused_a_thread) || scene.threads.empty()) return;
  std::map<std::string, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < scene.threads.size(); ++i) {
    if (!scene.threads[i].frames.empty())
      groups[without_numbers(scene.threads[i].name)].push_back(i);
  }
  if (groups.empty()) return;
  const auto& [name, members] =
      *std::ranges::max_element(groups, {}, [](const auto& each) { return each.second.size(); });
  // With so few, an error in the heap is an old one, or was about the size of one stack.
  constexpr std::size_t kLargeGroup = 10;
  if (!died_of_it && members.size() < kLargeGroup) return;
  const ThreadSet largest(scene.threads, members);
  found.push_back(
      {.kind = DiagnosisKind::thread_limit,
       .message = fmt::format(
           "The system refused the VM another thread, and the process has {}. The largest group "
           "is {} named {}{}.",
           with_commas(summary.process->threads.size()), counted(members.size(), "thread"),
           quote_thread_name(name), in_site(largest.typical())),
       .threads = largest.names(),
       .title = "no more threads can be started",
       .cause = cause_at("lack of threads", largest.typical()),
       .command = "threads --group"});
}

}  // namespace vmcore
