#include "cli/shell/standby_process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "vmcore/base/error.hpp"

namespace vmcore::cli {
namespace {

void require_for_shell(bool succeeded) {
  if (succeeded) return;
  throw InputError(FindingKind::no_process,
                   fmt::format("the shell cannot start a process: {}; check `ulimit -u` and memory",
                               std::generic_category().message(errno)));
}

}  // namespace

struct StandbyProcess::SharedState {
  std::atomic<pid_t> worker;
  std::atomic<pid_t> copy;
};

StandbyProcess::StandbyProcess(bool survives_interrupt) : supervisor_(getpid()) {
  void* shared =
      mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  require_for_shell(shared != MAP_FAILED && pipe2(ends.data(), O_CLOEXEC) == 0 &&
                    prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  shared_ = new (shared) SharedState();
  news_ = Descriptor(ends[0]);
  const Descriptor writer(ends[1]);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  require_for_shell(child >= 0);
  if (child != 0) {
    shared_->worker = child;
    if (survives_interrupt) std::signal(SIGINT, SIG_IGN);
    supervise(writer);
  }
  follow_supervisor();
}

void StandbyProcess::supervise(const Descriptor& news) const {
  while (true) {
    int how = 0;
    const pid_t ended = wait(&how);
    if (ended < 0 && errno != EINTR) _exit(kKilledBy + SIGKILL);
    if (ended != shared_->worker) continue;
    const int status = WIFSIGNALED(how) ? kKilledBy + WTERMSIG(how) : WEXITSTATUS(how);
    shared_->worker = shared_->copy.exchange(0);
    if (shared_->worker == 0 || write(news.get(), &status, sizeof status) < 0) _exit(status);
  }
}

void StandbyProcess::follow_supervisor() const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor_) _exit(kKilledBy + SIGKILL);
}

int StandbyProcess::run(const std::function<int()>& work) {
  // An interrupt waits until the copy stands ready, and never reaches the copy.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(SIG_BLOCK, &interrupt, nullptr);
  const pid_t copy = fork();
  if (copy == 0) {
    int status = 0;
    if (read(news_.get(), &status, sizeof status) != sizeof status) _exit(kKilledBy + SIGKILL);
    follow_supervisor();
    std::signal(SIGINT, SIG_IGN);
    sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
    return status;
  }
  // Without room for a copy the work is still done, but cannot be interrupted.
  shared_->copy = std::max(copy, 0);
  std::signal(SIGINT, copy > 0 ? SIG_DFL : SIG_IGN);
  sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
  const int status = work();
  std::signal(SIGINT, SIG_IGN);
  shared_->copy = 0;
  if (copy > 0) {
    kill(copy, SIGKILL);
    waitpid(copy, nullptr, 0);
  }
  return status;
}

}  // namespace vmcore::cli
