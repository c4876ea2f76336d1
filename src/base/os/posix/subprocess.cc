#include "base/os/subprocess.h"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/error.h"

namespace kiai {
namespace {

// Returns 0 or an errno value. `socket` becomes the child's stdin and stdout.
int spawn(pid_t& process, std::vector<std::string> words, const Descriptor& socket) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, socket.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, socket.get(), STDOUT_FILENO);
#ifdef __GLIBC__
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif

  sigset_t restored;
  ::sigfillset(&restored);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  int error = ::posix_spawnp(&process, argv[0], &actions, &attributes, argv.data(), environ);
  if (error == ENOENT && words[0].find('/') == std::string::npos) {
    // Debian installs Go programs here, and leaves the folder off root's PATH.
    const std::string game = "/usr/games/" + words[0];
    error = ::posix_spawn(&process, game.c_str(), &actions, &attributes, argv.data(), environ);
  }
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Does not reap the child, so its id cannot pass to another process before we signal it.
bool has_exited(pid_t process) {
  siginfo_t info{};
  return ::waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

struct Subprocess::Child {
  pid_t process = 0;
  Descriptor socket;  // Unlike a pipe, it can be written to without risking SIGPIPE.
};

Subprocess::Subprocess(std::string_view command) : child_(std::make_unique<Child>()) {
  const std::vector<std::string> words = split_command(command);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(fmt::format("cannot connect to {}: {}", words[0], last_system_error()));
  }
  child_->socket = Descriptor(ends[0]);
  if (const int error = spawn(child_->process, words, Descriptor(ends[1]))) {
    errno = error;
    throw cannot_run(words[0]);
  }
}

Subprocess::~Subprocess() {
  ::shutdown(child_->socket.get(), SHUT_WR);
  for (const Stopwatch waited;
       !has_exited(child_->process) && waited.seconds() < kSecondsToLeave;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  ::kill(-child_->process, SIGKILL);
  while (::waitpid(child_->process, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Subprocess::write_line(std::string_view line) const {
  const std::string bytes = std::string(line) + '\n';
  const ssize_t sent =
      ::send(child_->socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent == std::ssize(bytes)) return;
  throw Error(sent < 0 && errno != EAGAIN ? "it exited" : "it does not read its input");
}

void Subprocess::receive(Seconds timeout) {
  pollfd waiting{child_->socket.get(), POLLIN, 0};
  if (::poll(&waiting, 1, static_cast<int>(1000 * timeout.count())) <= 0) return;
  std::array<char, 4096> block{};
  const ssize_t count = ::read(child_->socket.get(), block.data(), block.size());
  if (count <= 0) throw Error("it exited");
  unread_.append(block.data(), count);
}

}  // namespace kiai
