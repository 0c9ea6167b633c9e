#include "analysis/diagnoses/words.hpp"

#include <algorithm>
#include <map>
#include <regex>

#include "vmcore/base/text.hpp"

namespace vmcore {

std::string without_numbers(const std::string& text) {
  static const std::regex kNumber(
      R"(\b0x[0-9a-fA-F]+|\b[0-9a-f]{4,}\b|\b[0-9a-f]*[0-9][0-9a-f]*\b|[0-9]+)");
  // The matcher recurses once for each character of a match.
  constexpr std::size_t kCharacters = 300;
  return std::regex_replace(shorten(text, kCharacters), kNumber, "#");
}

std::string name_java_site(const Frame& frame, Line line) {
  // Frameworks name the classes that they generate Base$$Kind$$hash.
  const std::size_t generated =
      std::min({frame.method().class_name.find("$$"), frame.method().class_name.find('/'),
                frame.method().class_name.size()});
  const std::string owner = frame.method().class_name.substr(0, generated) +
                            without_numbers(frame.method().class_name.substr(generated));
  // javac numbers the bodies of lambdas, each release in its own way.
  const std::string method = frame.method().name.starts_with("lambda$")
                                 ? frame.method().name.substr(0, frame.method().name.rfind('$'))
                                 : frame.method().name;
  if (line == Line::left_out || !frame.line) return fmt::format("{}.{}", owner, method);
  return fmt::format("{}.{}:{}", owner, method, *frame.line);
}

std::string quote_thread_name(const std::string& name) {
  constexpr std::size_t kCharacters = 60;
  return '"' + shorten(name, kCharacters) + '"';
}

std::string quote_thread(const JavaThread& thread) {
  return thread.name.empty() ? fmt::format("#{}", thread.id) : quote_thread_name(thread.name);
}

std::string in_site(const JavaThread& thread) {
  const Frame* site = java_site(thread);
  return site != nullptr ? " in " + short_frame_name(*site) : "";
}

std::vector<std::string> ThreadSet::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const std::size_t index : members_) names.push_back(threads_[index].name);
  return names;
}

std::string ThreadSet::label() const {
  return members_.size() == 1 ? quote_thread(threads_[members_.front()])
                              : counted(members_.size(), "thread");
}

const JavaThread& ThreadSet::typical() const {
  std::map<std::string, std::vector<std::size_t>> by_site;
  for (const std::size_t index : members_) by_site[in_site(threads_[index])].push_back(index);
  const auto commonest =
      std::ranges::max_element(by_site, {}, [](const auto& each) { return each.second.size(); });
  return threads_[commonest->second.front()];
}

std::string cause_at(std::string_view trouble, const JavaThread& thread) {
  const Frame* site = java_site(thread);
  return site != nullptr ? fmt::format("{} at {}", trouble, name_java_site(*site, Line::left_out))
                         : std::string(trouble);
}

std::string name_function(const Frame& frame) {
  constexpr std::size_t kCharacters = 100;
  if (frame.native().symbol.empty()) return frame_name(frame);
  // The compiler's clones, as in "store (.cold)", are the same function.
  return fmt::format(
      "{} in {}",
      shorten(frame.native().symbol.substr(0, frame.native().symbol.find(" (.")), kCharacters),
      module_name(frame));
}

Diagnosis of_crash(const CrashScene& scene, Diagnosis diagnosis) {
  diagnosis.threads.push_back(scene.crashed_thread()->name);
  return diagnosis;
}

std::string describe_use(const Gauge& gauge) {
  if (!gauge.limit_bytes) return gauge.used_bytes ? human_bytes(*gauge.used_bytes) : "all there is";
  return gauge.used_bytes ? fmt::format("{} of {}", human_bytes(*gauge.used_bytes),
                                        human_bytes(*gauge.limit_bytes))
                          : "all " + human_bytes(*gauge.limit_bytes);
}

}  // namespace vmcore
