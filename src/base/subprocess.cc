#include "base/subprocess.h"

#include <fmt/core.h>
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

constexpr std::size_t kMaxLineBytes = 64 << 10;
constexpr double kSecondsToLeave = 1;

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
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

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

}  // namespace

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    const bool was_in_word = in_word;
    in_word = quote != 0 || (letter != ' ' && letter != '\t' && letter != '\n');
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();

    const char next = i + 1 < command.size() ? command[i + 1] : '\0';
    const bool can_escape = quote == 0 || (quote == '"' && (next == '"' || next == '\\'));
    if (letter == '\\' && next != 0 && can_escape) {
      words.back() += command[++i];
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw UsageError(fmt::format("close the {} in the command {}", quote, command));
  if (words.empty()) throw UsageError("the command is empty; name a program");
  return words;
}

Subprocess::Subprocess(std::string_view command) {
  const std::vector<std::string> words = split_command(command);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(fmt::format("cannot connect to {}: {}", words[0], last_system_error()));
  }
  socket_ = Descriptor(ends[0]);
  if (const int error = spawn(process_, words, Descriptor(ends[1]))) {
    errno = error;
    throw Error(fmt::format("cannot run {}: {}; install it or give its full path", words[0],
                            last_system_error()));
  }
}

Subprocess::~Subprocess() {
  ::shutdown(socket_.get(), SHUT_WR);
  for (const Stopwatch waited; !has_exited() && waited.seconds() < kSecondsToLeave;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  ::kill(-process_, SIGKILL);
  while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
}

// Does not reap the child, so its id cannot pass to another process before we signal it.
bool Subprocess::has_exited() const {
  siginfo_t info{};
  return ::waitid(P_PID, process_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void Subprocess::write_line(std::string_view line) const {
  const std::string bytes = std::string(line) + '\n';
  const ssize_t sent =
      ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent == std::ssize(bytes)) return;
  throw Error(sent < 0 && errno != EAGAIN ? "it exited" : "it does not read its input");
}

std::optional<std::string> Subprocess::read_line(Seconds timeout) {
  if (unread_.find('\n') == std::string::npos) receive(timeout);
  const std::size_t end = unread_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

void Subprocess::receive(Seconds timeout) {
  if (unread_.size() > kMaxLineBytes) throw Error("it wrote a line of more than 64 KiB");
  pollfd waiting{socket_.get(), POLLIN, 0};
  if (::poll(&waiting, 1, static_cast<int>(1000 * timeout.count())) <= 0) return;
  std::array<char, 4096> block{};
  const ssize_t count = ::read(socket_.get(), block.data(), block.size());
  if (count <= 0) throw Error("it exited");
  unread_.append(block.data(), count);
}

}  // namespace kiai
