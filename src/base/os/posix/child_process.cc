#include "base/os/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "base/error.h"
#include "base/os/posix/fork.h"

namespace kiai {

ChildProcess::ChildProcess(std::vector<std::string> words, const Path& log) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const Descriptor output(
      log.empty() ? ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                  : ::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!output) throw Error(fmt::format("cannot write {}: {}", log.string(), last_system_error()));
  const std::string failure = fmt::format("cannot run {}\n", words[0]);

  const pid_t parent = ::getpid();
  id_ = fork_to_run_program();
  if (id_ < 0) throw Error(fmt::format("cannot start {}: {}", words[0], last_system_error()));
  if (id_ > 0) return;

  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(output.get(), STDOUT_FILENO);
  ::dup2(output.get(), STDERR_FILENO);
#ifdef __GLIBC__
  ::closefrom(STDERR_FILENO + 1);  // Libraries open sockets that a child would otherwise inherit.
#endif
  if (::getppid() == parent) ::execv(argv[0], argv.data());
  Descriptor(STDERR_FILENO).write_all(failure);
  ::_exit(1);
}

ChildProcess::~ChildProcess() {
  if (status_) return;
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void ChildProcess::interrupt() {
  if (!status_ && !std::exchange(is_interrupted_, true)) ::kill(id_, SIGTERM);
}

std::optional<int> ChildProcess::status() {
  if (int code = 0; !status_ && ::waitpid(id_, &code, WNOHANG) != 0) {
    status_ = WIFEXITED(code) ? WEXITSTATUS(code) : -WTERMSIG(code);
  }
  return status_;
}

bool ChildProcess::was_stopped(int status) { return status == -SIGKILL || status == -SIGTERM; }

}  // namespace kiai
