#include "analysis/leaks/suspect_words.hpp"

#include <algorithm>

#include "analysis/graph/link_names.hpp"
#include "analysis/leaks/accumulation_points.hpp"
#include "analysis/leaks/thread_local_values.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore {
namespace {

std::string with_article(const std::string& noun) {
  const bool is_vowel = noun.find_first_of("AEIOaeio") == 0;
  return (is_vowel ? "an " : "a ") + noun;
}

/// "a HashMap of 5,000,000 entries".
std::string name_thing(const JavaClass& type, const JavaClass* mirrored,
                       std::optional<std::uint64_t> entries) {
  if (mirrored != nullptr) return "the statics of class " + simple_source_name(mirrored->name);
  if (type.name == "[Ljava.lang.ThreadLocal$ThreadLocalMap$Entry;")
    return "its ThreadLocals' values";
  std::string thing = with_article(simple_source_name(type.name));
  if (!entries) return thing;
  return thing + " of " +
         (type.is_array ? counted(*entries, "element") : counted(*entries, "entry", "entries"));
}

std::string name_root(const Root& root) {
  if (root.method.empty()) {
    return root.kind == RootKind::jni_global ? "a JNI global reference" : describe(root);
  }
  const std::size_t package_end = root.method.rfind('.', root.method.rfind('.') - 1);
  return fmt::format("a local variable of {} in {}thread \"{}\"",
                     root.method.substr(package_end + 1),
                     root.kind == RootKind::virtual_thread ? "virtual " : "", root.owner);
}

bool is_jdk_plumbing(const JavaClass& type) {
  return type.is_array || type.name.starts_with("java.util.") ||
         type.name.starts_with("java.lang.Thread");
}

/// "static field Cache.ENTRIES holds", with the last informative field on the way if there is one.
std::string name_holder(const Path& path) {
  const std::vector<PathStep>& steps = path.steps;
  std::string holder = name_root(*path.root);
  std::string through;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const std::string_view via = steps[i].via;
    const JavaClass& before = *steps[i - 1].java_class;
    if (steps[i - 1].mirrored != nullptr && via.starts_with(kStaticPrefix)) {
      holder = fmt::format("static field {}{}", simple_source_name(steps[i - 1].mirrored->name),
                           via.substr(via.rfind('.')));
      through.clear();
    } else if (before.name == "java.lang.ThreadLocal$ThreadLocalMap$Entry") {
      through = "a ThreadLocal";
    } else if (!is_jdk_plumbing(before) && !via.starts_with('<') && steps[i].skipped == 0) {
      through = fmt::format("field {}.{}", simple_source_name(before.name), via);
    }
  }
  return through.empty() ? holder + " holds"
                         : fmt::format("{} holds, through {},", holder, through);
}

/// The outermost of the collections nearest the end of the path, and the path to it.
std::optional<std::string> name_container(const Runtime& runtime, Path path, Findings& findings) {
  std::optional<std::string> words;
  std::optional<std::uint64_t> inner;
  for (path.steps.pop_back(); !path.steps.empty(); path.steps.pop_back()) {
    const PathStep& step = path.steps.back();
    const std::optional<std::uint64_t> entries =
        collection_entries(runtime, *step.java_class, step.address, findings);
    if (words && entries != inner) break;
    if (!entries) continue;
    inner = entries;
    words = fmt::format("{} {}", name_holder(path), name_thing(*step.java_class, nullptr, entries));
  }
  return words;
}

std::string describe_holding(const Runtime& runtime, const Suspect& suspect, Findings& findings) {
  const std::string share =
      fmt::format("{:.0f}% of the reachable heap{}", 100 * suspect.share,
                  runtime.heap().permanent_range().empty() ? "" : " outside the image heap");
  const Path& path = suspect.path;
  if (suspect.solidity != Solidity::hard) {
    const bool is_soft = suspect.solidity == Solidity::soft;
    return fmt::format("{} {}; the commonest are {} of {}",
                       is_soft ? "SoftReferences hold" : "objects that wait for finalize() hold",
                       share, counted(suspect.instances, "instance"),
                       simple_source_name(suspect.java_class->name));
  }
  if (suspect.thread_local_key) {
    return fmt::format("thread-local {} holds {} in {}; {}{}",
                       name_thread_local(runtime, suspect.thread_local_key), share,
                       counted(suspect.instances, "thread"),
                       suspect.instances > 1 ? "its largest value is " : "its value is ",
                       name_thing(*suspect.java_class, suspect.mirrored,
                                  entries_of(runtime, suspect.address, findings)));
  }
  if (suspect.instances > 1) {
    std::string group = fmt::format("{} instances of {} hold {}", with_commas(suspect.instances),
                                    simple_source_name(suspect.java_class->name), share);
    if (suspect.mirrored != nullptr || path.steps.empty()) return group;
    if (const auto container = name_container(runtime, path, findings))
      return fmt::format("{}; {} with the largest of them", group, *container);
    return fmt::format("{}; {} the largest of them", group, name_holder(path));
  }
  const std::string thing = name_thing(*suspect.java_class, suspect.mirrored, suspect.entries);
  if (path.steps.empty() || suspect.mirrored != nullptr)
    return fmt::format("{} {} {}", thing, suspect.mirrored != nullptr ? "hold" : "holds", share);
  return fmt::format("{} {}, {}", name_holder(path), thing, share);
}

/// Each keeps its classes loaded too, which the heap's bytes do not show.
std::string describe_loaders(const Suspect& suspect) {
  for (const HistogramRow& row : suspect.contents) {
    if (row.instances > 1 && row.java_class->is_subclass_of("java.lang.ClassLoader")) {
      return fmt::format("; that includes {} class loaders of type {}", with_commas(row.instances),
                         simple_source_name(row.java_class->name));
    }
  }
  return "";
}

}  // namespace

std::string describe_suspect(const Runtime& runtime, const Suspect& suspect, Findings& findings) {
  return describe_holding(runtime, suspect, findings) + describe_loaders(suspect);
}

}  // namespace vmcore
