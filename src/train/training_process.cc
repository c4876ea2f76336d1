#include "train/training_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "base/error.h"

namespace kiai {

TrainingProcess::TrainingProcess(const Path& program, const Path& run, const Settings& settings,
                                 const Path& log) {
  std::vector<std::string> words{program, "train", std::filesystem::absolute(run), "--no-ui"};
  for (const auto& [name, value] : settings) {
    words.insert(words.end(), {"--set", fmt::format("{}={}", name, value)});
  }
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const Descriptor output(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!output) throw Error(fmt::format("cannot write {}: {}", log.string(), last_system_error()));
  const pid_t parent = ::getpid();
  process_ = ::fork();
  if (process_ < 0) throw Error("cannot start a training process: " + last_system_error());
  if (process_ > 0) return;

  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(output.get(), STDOUT_FILENO);
  ::dup2(output.get(), STDERR_FILENO);
  if (::getppid() == parent) ::execv(argv[0], argv.data());
  output.write_all("cannot run the trainer\n");
  ::_exit(1);
}

TrainingProcess::~TrainingProcess() {
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void TrainingProcess::interrupt() {
  if (process_ != 0 && !std::exchange(is_interrupted_, true)) ::kill(process_, SIGTERM);
}

bool TrainingProcess::has_ended() {
  if (process_ != 0 && ::waitpid(process_, nullptr, WNOHANG) != 0) process_ = 0;
  return process_ == 0;
}

}  // namespace kiai
