#include "report/masking/command_lines.hpp"

#include <array>

#include "report/masking/messages.hpp"
#include "report/masking/words.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report::masking {
namespace {

// Each list names what holds only a path, a class, a number or a choice. A name is matched whole:
// javax.net.ssl.keyStorePassword is standard too.

// clang-format off
constexpr auto kHarmlessProperties = std::to_array<std::string_view>({
    "com.sun.management.jmxremote.authenticate", "com.sun.management.jmxremote.port",
    "com.sun.management.jmxremote.rmi.port", "com.sun.management.jmxremote.ssl", "file.encoding",
    "file.separator", "java.awt.headless", "java.class.path", "java.endorsed.dirs", "java.ext.dirs",
    "java.home", "java.io.tmpdir", "java.library.path", "java.locale.providers",
    "java.net.preferIPv4Stack", "java.net.preferIPv6Addresses", "java.protocol.handler.pkgs",
    "java.security.egd", "java.security.manager", "java.security.policy",
    "java.system.class.loader", "java.util.concurrent.ForkJoinPool.common.parallelism",
    "java.util.logging.config.file", "java.util.logging.manager", "jdk.attach.allowAttachSelf",
    "jdk.module.main", "jdk.module.path", "jdk.nio.maxCachedBufferSize",
    "jdk.tls.ephemeralDHKeySize", "jdk.virtualThreadScheduler.maxPoolSize",
    "jdk.virtualThreadScheduler.parallelism", "line.separator", "native.encoding", "path.separator",
    "stderr.encoding", "stdout.encoding", "sun.boot.library.path", "sun.java.launcher",
    "sun.java.launcher.pid", "sun.jnu.encoding", "sun.net.inetaddr.ttl",
    "sun.rmi.dgc.client.gcInterval", "sun.rmi.dgc.server.gcInterval", "user.country", "user.dir",
    "user.home", "user.language", "user.name", "user.region", "user.timezone", "user.variant"});

constexpr auto kHarmlessTextFlags = std::to_array<std::string_view>({
    "AOTCache", "AOTCacheOutput", "AOTConfiguration", "AOTMode", "AbortVMOnException",
    "AllocateHeapAt", "ArchiveClassesAtExit", "CompileCommand", "CompileCommandFile", "CompileOnly",
    "CompilerDirectivesFile", "ControlIntrinsic", "DisableIntrinsic", "DumpLoadedClassList",
    "ErrorFile", "Flags", "FlightRecorderOptions", "HeapDumpPath", "LogFile",
    "NativeMemoryTracking", "ReplayDataFile", "SharedArchiveFile", "SharedClassListFile",
    "ShenandoahGCHeuristics", "ShenandoahGCMode", "StartFlightRecording", "VMOptionsFile"});

constexpr auto kHarmlessOptions = std::to_array<std::string_view>({
    "--add-exports", "--add-modules", "--add-opens", "--add-reads", "--class-path",
    "--enable-native-access", "--finalization", "--illegal-access", "--illegal-native-access",
    "--limit-modules", "--module-path", "--patch-module", "--sun-misc-unsafe-memory-access",
    "--upgrade-module-path", "-Xbootclasspath", "-Xcheck", "-Xgcpolicy", "-Xlog", "-Xloggc",
    "-Xoptionsfile", "-Xshare", "-Xverbosegclog", "-Xverify", "-da", "-disableassertions", "-ea",
    "-enableassertions", "-verbose"});
// clang-format on

constexpr auto kAgentOptions =
    std::to_array<std::string_view>({"-agentlib", "-agentpath", "-javaagent"});
/// With these, a program that embeds the VM hands it a function.
constexpr auto kHookOptions = std::to_array<std::string_view>({"abort", "exit", "vfprintf"});

bool is_listed(std::span<const std::string_view> list, std::string_view name) {
  return std::ranges::find(list, name) != list.end();
}

/// Where the name ends: at the `=` of -Da.b=c and -XX:A=1, or the `:` of -Xlog:gc.
std::size_t end_of_option_name(std::string_view option) {
  std::size_t end = option.starts_with("-XX:") ? 4 : 0;
  while (end < option.size() && (is_word_character(option[end]) || is_among(option[end], ".+-")))
    ++end;
  return end;
}

bool has_harmless_value(std::string_view name, std::string_view value,
                        std::span<const std::string> numeric_flags) {
  if (name.starts_with("-D")) return is_listed(kHarmlessProperties, name.substr(2));
  if (!name.starts_with("-XX:")) return is_listed(kHarmlessOptions, name);
  const std::string_view flag = name.substr(4);
  // A VM can be told to ignore flags that it does not know, and those may hold anything.
  const bool is_numeric =
      numeric_flags.empty() || std::ranges::binary_search(numeric_flags, flag, std::less<>());
  return is_listed(kHarmlessTextFlags, flag) || (is_numeric && is_quantity(value));
}

std::string mask_agent(std::string_view option) {
  const std::size_t sign = option.find('=');
  const std::string library(option.substr(0, sign));
  return sign == kNowhere ? library : library + '=' + std::string(kMask);
}

}  // namespace

std::string mask_option(std::string_view option, std::span<const std::string> numeric_flags) {
  if (!option.starts_with('-'))
    return std::string(is_listed(kHookOptions, option) ? option : kMask);
  const std::size_t end = end_of_option_name(option);
  if (end == option.size()) return std::string(option);
  const std::string_view name = option.substr(0, end);
  if (is_listed(kAgentOptions, name)) return mask_agent(option);
  const std::string lead(option.substr(0, end + 1));
  const std::string_view value = option.substr(end + 1);
  if (name == "-Dsun.java.command") return lead + mask_java_command(value);
  return lead +
         (has_harmless_value(name, value, numeric_flags) ? mask_urls(value) : std::string(kMask));
}

std::string mask_java_command(std::string_view command) {
  const std::string_view first = command.substr(0, command.find_first_of(kBlanks));
  // A launcher of its own may leave out the main class, and start with an argument.
  if (first.starts_with('-')) return std::string(kMask);
  const std::string name = mask_message(first);
  return first.size() == command.size() ? name : name + ' ' + std::string(kMask);
}

std::string mask_process_arguments(std::string_view arguments) {
  const std::string_view program = arguments.substr(0, arguments.find(' '));
  if (program.substr(program.rfind('/') + 1) != "java") return mask_java_command(arguments);
  std::string masked = mask_message(program);
  for (std::string_view rest = arguments.substr(program.size()); !rest.empty();) {
    rest.remove_prefix(1);
    masked += ' ';
    if (!rest.starts_with('-')) return masked + mask_java_command(rest);
    const std::string_view option = rest.substr(0, rest.find(' '));
    masked += mask_option(option);
    // The words are joined by spaces, so nothing tells where a value with one of its own ends.
    if (has_mask(masked)) break;
    rest.remove_prefix(option.size());
  }
  return masked;
}

}  // namespace vmcore::report::masking
