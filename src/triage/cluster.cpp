#include "triage/cluster.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <csignal>

#include "launcher/python.hpp"
#include "triage/record_format.hpp"

namespace vmcore::triage {
namespace {

/// python/vmcore/_cluster.py, which also describes what the two say to each other.
class DaskClient {
 public:
  explicit DaskClient(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start();
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    pid_ = fork();
    if (pid_ < 0) fail_to_start();
    if (pid_ == 0) run(std::move(command), theirs);
  }
  DaskClient(const DaskClient&) = delete;
  DaskClient& operator=(const DaskClient&) = delete;
  ~DaskClient() {
    kill(pid_, SIGTERM);
    waitpid(pid_, nullptr, 0);
  }

  /// If the client has ended, read_line() says why.
  void send_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0) break;
      bytes.remove_prefix(sent);
    }
    shutdown(socket_.get(), SHUT_WR);
  }

  /// Empty at the end.
  std::string read_line() {
    std::array<char, 4096> buffer{};
    while (unread_.find('\n') == std::string::npos) {
      const ssize_t count = read(socket_.get(), buffer.data(), buffer.size());
      if (count <= 0) return {};
      unread_.append(buffer.data(), count);
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
  }

 private:
  [[noreturn]] static void fail_to_start() {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(FindingKind::cannot_start,
                     fmt::format("cannot start the Dask client: {}", reason));
  }

  [[noreturn]] static void run(std::vector<std::string> command, const Descriptor& socket) {
    // The scheduler drops the waiting tasks of a client that is gone.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGINT, SIG_IGN);
    dup2(socket.get(), STDIN_FILENO);
    dup2(socket.get(), STDOUT_FILENO);
    try {
      launcher::become(std::move(command));
    } catch (const Error& error) {
      std::ignore = socket.write_all(fmt::format("{}\n", error.what()));
    }
    _exit(EXIT_FAILURE);
  }

  Descriptor socket_;
  pid_t pid_ = 0;
  std::string unread_;
};

std::vector<std::string> client_command(const std::string& scheduler, const ExamineOptions& options,
                                        const ChildLimits& limits) {
  std::vector<std::string> command = launcher::python_command("_cluster.py");
  command.insert(command.end(), {scheduler, launcher::program_path(), "--jobs=1",
                                 fmt::format("--timeout={}ms", limits.time.count()),
                                 fmt::format("--memory={}k", (limits.memory_bytes + 1023) / 1024)});
  if (options.quick) command.emplace_back("--quick");
  if (options.secrets == report::Secrets::shown) command.emplace_back("--show-secrets");
  for (const auto& [name, path] :
       {std::pair{"sysroot", options.open.sysroot}, std::pair{"libjvm", options.open.libjvm},
        std::pair{"structs", options.open.structs}}) {
    if (!path.empty()) command.push_back(fmt::format("--{}={}", name, absolute(path).string()));
  }
  return command;
}

}  // namespace

void examine_on_cluster(
    const std::string& scheduler, const std::vector<std::filesystem::path>& cores,
    const ExamineOptions& options, const ChildLimits& limits,
    const std::function<void(std::size_t, std::optional<CoreRecord>)>& finished) {
  DaskClient client(client_command(scheduler, options, limits));
  std::string paths;
  for (const std::filesystem::path& core : cores) paths += core.string() + '\0';
  client.send_all(paths);
  for (std::size_t done = 0; done < cores.size(); ++done) {
    const std::string line = client.read_line();
    std::size_t index = cores.size();
    const char* rest = std::from_chars(line.data(), line.data() + line.size(), index).ptr;
    if (index >= cores.size()) {
      throw InputError(FindingKind::cluster_failed,
                       line.empty() ? "the Dask client ended before the last core; run again, "
                                      "with --records to keep what is done"
                                    : line);
    }
    std::vector<CoreRecord> records = parse_records(rest, "a worker's answer").records;
    finished(index, records.empty() ? std::nullopt : std::optional(std::move(records.back())));
  }
}

}  // namespace vmcore::triage
