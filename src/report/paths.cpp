#include "vmcore/report/paths.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore::report {
namespace {

std::string show_step(const PathStep& step) {
  if (step.java_class == nullptr) return "(damaged)";
  return show_class(*step.java_class, step.mirrored);
}

std::string show_root(const Root& root) {
  return describe(root) + (root.conservative ? " (conservative)" : "");
}

void write_step_members(JsonWriter& json, const PathStep& step) {
  if (step.java_class != nullptr) {
    write_object_members(json, step.address, *step.java_class, step.mirrored);
  } else {
    json.member("address", step.address);
    json.key("class").null();
  }
  json.member("via", step.via);
  if (step.skipped != 0) json.member("skipped", step.skipped);
}

void write_root_members(JsonWriter& json, const Root& root) {
  json.member("kind", name_of(root.kind));
  json.member("owner", root.owner);
  json.reference("slot", root.slot);
  json.reference("thread", root.thread);
  json.member("frame", root.frame);
  json.text_or_null("method", root.method);
  json.member("strength", name_of(root.strength));
  json.member("conservative", root.conservative);
}

std::string_view explain_no_path(Solidity solidity) {
  switch (solidity) {
    case Solidity::soft:
      return "only a SoftReference keeps it, until memory runs short";
    case Solidity::weak:
      return "only weak references lead to it";
    case Solidity::phantom:
      return "only a PhantomReference leads to it";
    case Solidity::finalizable:
      return "it is kept for a finalizer";
    default:
      return "it is garbage";
  }
}

}  // namespace

std::string show_class(const JavaClass& java_class, const JavaClass* mirrored) {
  return mirrored != nullptr ? "class " + mirrored->name : java_class.name;
}

void write_object_members(JsonWriter& json, Address address, const JavaClass& java_class,
                          const JavaClass* mirrored) {
  json.member("address", address);
  json.member("class", java_class.name);
  if (mirrored != nullptr) json.member("represents", mirrored->name);
}

void write_path(TextWriter& text, const Path& path, std::size_t indent) {
  constexpr std::size_t kShortestRun = 4;
  const std::vector<PathStep>& steps = path.steps;
  if (steps.empty()) return;
  text.line("{:{}}root: {}", "", indent, show_root(*path.root));
  Table table("<<<");
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::size_t last = i;
    std::uint64_t left_out = steps[i].skipped;
    while (last + 1 < steps.size() && steps[last + 1].via == steps[i].via &&
           steps[last + 1].java_class == steps[i].java_class) {
      left_out += 1 + steps[++last].skipped;
    }
    if (left_out < kShortestRun) left_out = steps[last = i].skipped;
    if (left_out != 0) table.row({"", "...", counted(left_out, "step") + " left out"});
    i = last;
    table.row({show(steps[i].address), i == 0 ? "" : steps[i].via, show_step(steps[i])});
  }
  table.write(text, indent + 2);
}

void write_path(JsonWriter& json, const Path& path) {
  json.array([&] {
    for (const PathStep& step : path.steps) {
      json.object([&] {
        write_step_members(json, step);
        if (&step == path.steps.data())
          json.key("root").object([&] { write_root_members(json, *path.root); });
      });
    }
  });
}

void write_text(TextWriter& text, const RootList& list) {
  Table counts("<>");
  for (const auto& [kind, count] : list.counts)
    counts.row({std::string(name_of(kind)), with_commas(count)});
  counts.row({"total", with_commas(list.total)});
  counts.write(text);
  text.blank();
  Table table("<<<");
  for (const ListedRoot& each : list.roots) {
    constexpr std::size_t kNameCharacters = 60;
    table.row({show(each.object.address), shorten(show_step(each.object), kNameCharacters),
               show_root(*each.root) + (each.root->strength == Strength::strong ? "" : " (weak)")});
  }
  table.write(text);
  text.omitted(list.roots.size(), list.total);
}

void write_json(JsonWriter& json, const RootList& list) {
  json.member("count", list.total);
  json.key("kinds").object([&] {
    for (const auto& [kind, count] : list.counts) json.member(name_of(kind), count);
  });
  json.objects("roots", list.roots, [&](const ListedRoot& each) {
    write_step_members(json, each.object);
    write_root_members(json, *each.root);
  });
}

void write_text(TextWriter& text, const Referrers& referrers) {
  for (const Root* root : referrers.roots) {
    text.line("root: {}{}", show_root(*root), root->strength == Strength::strong ? "" : " (weak)");
  }
  Table table("<<<");
  for (const Referrer& each : referrers.referrers) {
    table.row({show(each.address), show_step(each),
               each.strength == Strength::strong
                   ? each.via
                   : fmt::format("{} ({})", each.via, name_of(each.strength))});
  }
  table.write(text);
  text.omitted(referrers.referrers.size(), referrers.total);
  text.line("{} from objects, {}", counted(referrers.total, "reference"),
            counted(referrers.roots.size(), "root"));
}

void write_json(JsonWriter& json, const Referrers& referrers) {
  json.member("address", referrers.object);
  json.member("count", referrers.total);
  json.objects("referrers", referrers.referrers, [&](const Referrer& each) {
    write_step_members(json, each);
    json.member("strength", name_of(each.strength));
  });
  json.objects("roots", referrers.roots, [&](const Root* root) {
    json.member("via", describe(*root));
    write_root_members(json, *root);
  });
}

void write_text(TextWriter& text, const Paths& paths) {
  if (paths.paths.empty())
    text.line("No strong path leads to {}: {}.", paths.object, explain_no_path(paths.solidity));
  for (const Path& path : paths.paths) {
    if (&path != paths.paths.data()) text.blank();
    write_path(text, path, 0);
  }
}

void write_json(JsonWriter& json, const Paths& paths) {
  json.member("address", paths.object);
  json.member("solidity", name_of(paths.solidity));
  json.key("paths").array([&] {
    for (const Path& path : paths.paths) write_path(json, path);
  });
}

}  // namespace vmcore::report
