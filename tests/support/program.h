// Runs the real `kiai` as a user would.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/stopwatch.h"

namespace kiai::test {

// The tests expect the built-in net, whatever default the developer has chosen.
inline const bool kHidesDefaultNet = ::setenv("KIAI_DEFAULT_NET", "builtin", 1) == 0;

using Words = std::vector<std::string>;

inline Words operator+(Words front, const Words& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

inline std::string content_of(const Path& path) { return read_file(path, 1 << 30); }

struct Exit {
  int status = 0;  // Minus the signal, if one ended it.
  std::string out;
  std::string err;
  std::int64_t peak_bytes = 0;

  nlohmann::json json() const {
    if (status != 0) throw Error("the command failed: " + err);
    return nlohmann::json::parse(out);
  }
};

class Process {
 public:
  explicit Process(Words words, const std::string& input = "",
                   rlim_t max_file_bytes = RLIM_INFINITY) {
    std::ofstream(files_.path() / "0") << input;
    std::ofstream(files_.path() / "2").close();
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    id_ = ::fork();
    if (id_ != 0) return;
    for (const int stream : {0, 1, 2}) {
      ::dup2(::open((files_.path() / std::to_string(stream)).c_str(), O_RDWR | O_CREAT, 0600),
             stream);
    }
    const rlimit limit{max_file_bytes, max_file_bytes};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    ::execvp(argv[0], argv.data());
    ::_exit(127);
  }
  ~Process() {
    if (id_ <= 0) return;
    send(SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }

  void send(int signal) const { ::kill(id_, signal); }

  // What it has written to stderr so far.
  std::string errors() const { return content_of(files_.path() / "2"); }

  std::int64_t resident_bytes() const {
    std::int64_t mapped_pages = 0;
    std::int64_t resident_pages = 0;
    std::ifstream("/proc/" + std::to_string(id_) + "/statm") >> mapped_pages >> resident_pages;
    return resident_pages * ::sysconf(_SC_PAGESIZE);
  }

  Exit wait() {
    int status = 0;
    rusage usage{};
    ::wait4(std::exchange(id_, 0), &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
            content_of(files_.path() / "1"), content_of(files_.path() / "2"),
            usage.ru_maxrss * 1024};
  }

 private:
  ScratchDirectory files_;
  pid_t id_ = 0;
};

inline Words kiai(const Words& arguments) { return Words{KIAI_BINARY_DIR "/kiai"} + arguments; }

inline Exit run(const Words& arguments, const std::string& input = "") {
  return Process(kiai(arguments), input).wait();
}

inline nlohmann::json status_of(const Path& directory) {
  return run({"status", directory, "--json"}).json();
}

// Throws after two minutes.
inline void wait_until(const std::function<bool()>& condition) {
  for (const Stopwatch clock; !condition(); std::this_thread::sleep_for(Seconds(0.02))) {
    if (clock.seconds() > 120) throw Error("the awaited state never came");
  }
}

// A run that makes a chunk and a checkpoint many times a second. `serve` takes these words too.
inline Words tiny_run(const Path& directory) {
  return {"train",
          directory,
          "--backend",
          "cpu",
          "--size",
          "4",
          "--blocks",
          "1",
          "--channels",
          "16",
          "--batch",
          "32",
          "--round-rows",
          "100",
          "--publish-seconds",
          "0",
          "--rating-games",
          "4",
          "--window-start",
          "200",
          "--set",
          "threads=1",
          "--seed",
          "1"};
}

}  // namespace kiai::test
