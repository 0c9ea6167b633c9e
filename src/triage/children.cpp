#include "triage/children.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <list>
#include <new>

#include "vmcore/base/error.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::triage {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kOutOfMemoryStatus = 71;

struct Child {
  std::size_t index = 0;
  pid_t pid = 0;
  Descriptor pipe;
  Clock::time_point deadline;
  ChildOutcome outcome;
};

/// What a child starts with, which with a sanitizer is terabytes.
std::uint64_t private_bytes_in_use() {
  std::ifstream sizes("/proc/self/statm");
  std::array<std::uint64_t, 6> pages{};
  for (std::uint64_t& column : pages) sizes >> column;
  return pages.back() * sysconf(_SC_PAGESIZE);
}

void lower_limit(decltype(RLIMIT_DATA) resource, std::uint64_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

void confine_child(pid_t parent, const ChildLimits& limits) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  // Ctrl-C ends the parent and so this; a child that died first would be recorded as a failure.
  std::signal(SIGINT, SIG_IGN);
  // The parent's handler would print an error into the batch's answer.
  std::signal(SIGBUS, SIG_DFL);
  lower_limit(RLIMIT_CORE, 0);
  // At the limit there is no room left even to describe an exception.
  std::set_new_handler([] { _exit(kOutOfMemoryStatus); });
  // Unlike RLIMIT_AS, this leaves out read-only mappings such as the core.
  lower_limit(RLIMIT_DATA, private_bytes_in_use() + limits.memory_bytes);
}

/// Nothing if the system has no room for another process.
std::optional<Child> start_child(std::size_t index, const ChildLimits& limits,
                                 const std::function<void(std::size_t, const Descriptor&)>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  Child child{.index = index, .pipe = Descriptor(ends[0]), .deadline = Clock::now() + limits.time};
  const Descriptor output(ends[1]);
  const pid_t parent = getpid();
  child.pid = fork();
  if (child.pid < 0) return std::nullopt;
  if (child.pid > 0) return child;
  try {
    confine_child(parent, limits);
    work(index, output);
  } catch (...) {
    _exit(EXIT_FAILURE);  // never back into the parent's loop
  }
  _exit(EXIT_SUCCESS);
}

/// Waits until a child has output or has ended, or the next deadline comes.
std::vector<pollfd> await_children(const std::list<Child>& running) {
  constexpr std::chrono::milliseconds kLongestWait = std::chrono::hours(1);
  std::vector<pollfd> pipes;
  std::chrono::milliseconds wait = kLongestWait;
  for (const Child& child : running) {
    pipes.push_back({.fd = child.pipe.get(), .events = POLLIN});
    if (child.outcome.timed_out) continue;
    wait =
        std::min(wait, std::chrono::ceil<std::chrono::milliseconds>(child.deadline - Clock::now()));
  }
  poll(pipes.data(), pipes.size(), static_cast<int>(std::max<std::int64_t>(wait.count(), 0)));
  return pipes;
}

/// Returns false once the child has closed its pipe, which it does by ending.
bool read_output(Child& child) {
  std::array<char, 4096> buffer{};
  const ssize_t count = read(child.pipe.get(), buffer.data(), buffer.size());
  if (count > 0) child.outcome.output.append(buffer.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

void reap(Child& child) {
  int status = 0;
  while (waitpid(child.pid, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) {
    child.outcome.death = signal_name(WTERMSIG(status));
  } else if (WEXITSTATUS(status) == kOutOfMemoryStatus) {
    child.outcome.out_of_memory = true;
  } else if (WEXITSTATUS(status) != 0) {
    child.outcome.death = fmt::format("exit status {}", WEXITSTATUS(status));
  } else {
    child.outcome.timed_out = false;  // it finished just before it was killed
  }
}

}  // namespace

void run_children(std::size_t count, const ChildLimits& limits,
                  const std::function<void(std::size_t, const Descriptor&)>& work,
                  const std::function<void(std::size_t, const ChildOutcome&)>& finished) {
  std::signal(SIGCHLD, SIG_DFL);  // if it was left ignored, waitpid would learn nothing
  std::list<Child> running;
  for (std::size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < limits.at_once; ++next) {
      std::optional<Child> child = start_child(next, limits, work);
      if (!child) break;
      running.push_back(std::move(*child));
    }
    if (running.empty()) {
      const std::string reason = std::generic_category().message(errno);
      throw InputError(
          FindingKind::cannot_start,
          fmt::format("cannot start a process: {}; check `ulimit -u` and `ulimit -n`", reason));
    }
    auto child = running.begin();
    for (const pollfd& pipe : await_children(running)) {
      if (pipe.revents != 0 && !read_output(*child)) {
        reap(*child);
        finished(child->index, child->outcome);
        child = running.erase(child);
        continue;
      }
      if (!child->outcome.timed_out && Clock::now() >= child->deadline) {
        kill(child->pid, SIGKILL);
        child->outcome.timed_out = true;
      }
      ++child;
    }
  }
}

}  // namespace vmcore::triage
