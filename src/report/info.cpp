#include "vmcore/report/info.hpp"

#include "vmcore/base/text.hpp"
#include "vmcore/report/settings.hpp"

namespace vmcore::report {
namespace {

void write_settings(TextWriter& text, std::string_view title,
                    const std::vector<Setting>& settings) {
  if (settings.empty()) return;
  text.blank();
  text.line("{}", title);
  for (const Setting& each : settings) {
    text.line("  {} = {}{}", each.name, show(each.value),
              each.origin.empty() ? "" : fmt::format("  ({})", each.origin));
  }
}

std::vector<const Module*> libraries_of(const Process& process) {
  std::vector<const Module*> libraries;
  for (const Module& module : process.modules) {
    if (module.is_elf) libraries.push_back(&module);
  }
  return libraries;
}

std::vector<Setting> changed_flags(const Info& info) {
  std::vector<Setting> changed = info.flags;
  std::erase_if(changed, [](const Setting& flag) { return flag.origin.empty(); });
  return changed;
}

}  // namespace

void write_settings(JsonWriter& json, std::string_view name, const std::vector<Setting>& settings) {
  json.key(name).object([&] {
    for (const Setting& each : settings) json.member(each.name, each.value);
  });
}

void add_identity_rows(Table& table, const Process& process, const VmInfo& vm) {
  table.row({"Process", fmt::format("{}, pid {}", process.name.empty() ? "unnamed" : process.name,
                                    process.pid)});
  std::string line = vm.name.empty() ? "none" : vm.name;
  if (!vm.version.empty()) line += ' ' + vm.version;
  if (vm.major != 0) line += fmt::format(" (Java {})", vm.major);
  if (!vm.collector.empty()) line += fmt::format(", {} collector", vm.collector);
  table.row({"VM", line});
}

void write_identity(JsonWriter& json, const Process& process, const VmInfo& vm) {
  json.key("vm").object([&] {
    json.text_or_null("name", vm.name);
    json.text_or_null("version", vm.version);
    json.member("major", vm.major != 0 ? std::optional(vm.major) : std::nullopt);
    json.text_or_null("collector", vm.collector);
    json.text_or_null("build", vm.build);
  });
  write_process(json, process);
}

void write_process(JsonWriter& json, const Process& process) {
  json.key("process").object([&] {
    json.member("name", process.name);
    json.member("pid", process.pid);
    json.member("signal",
                process.signal ? std::optional(signal_name(process.signal->number)) : std::nullopt);
    json.member("threads", process.threads.size());
    json.member("arguments", process.arguments);
  });
}

void write_text(TextWriter& text, const Info& info, bool all) {
  Table identity("<<");
  add_identity_rows(identity, *info.process, info.vm);
  identity.row({"Build", info.vm.build});
  identity.row({"Command", as_one_line(info.command_line)});
  identity.write(text);

  if (all) {
    write_settings(text, "Flags", info.flags);
  } else {
    write_settings(text,
                   fmt::format("Flags not at their default (--all shows all {})",
                               with_commas(info.flags.size())),
                   changed_flags(info));
  }
  write_settings(text, "System properties", info.properties);
  write_settings(text, "Environment", info.environment);
  write_settings(text, "Limits", info.limits);
  write_settings(text, "Counters", info.counters);

  text.blank();
  text.line("Modules");
  Table modules("><<");
  for (const Module* module : libraries_of(*info.process)) {
    modules.row({show(module->range.begin), module->build_id,
                 module->path + (module->deleted ? " (deleted)" : "")});
  }
  modules.write(text, 2);
}

void write_json(JsonWriter& json, const Info& info) {
  write_identity(json, *info.process, info.vm);
  json.member("command_line", as_one_line(info.command_line));
  json.values("jvm_args", info.command_line.jvm_args);
  json.member("java_command", info.command_line.java_command);
  write_settings(json, "flags", info.flags);
  json.key("flag_origins").object([&] {
    for (const Setting& flag : changed_flags(info)) json.member(flag.name, flag.origin);
  });
  write_settings(json, "properties", info.properties);
  write_settings(json, "environment", info.environment);
  write_settings(json, "limits", info.limits);
  write_settings(json, "counters", info.counters);
  write_modules(json, *info.process);
}

void write_modules(JsonWriter& json, const Process& process) {
  json.objects("modules", libraries_of(process), [&](const Module* module) {
    json.member("path", module->path);
    json.member("start", module->range.begin);
    json.member("end", module->range.end);
    json.text_or_null("build_id", module->build_id);
    json.member("file", module->file ? std::optional(module->file->path().string()) : std::nullopt);
  });
}

}  // namespace vmcore::report
