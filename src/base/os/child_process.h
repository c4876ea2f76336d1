// A program that runs beside this one, and is not spoken to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/io/files.h"

namespace kiai {

// The child dies with the thread that started it, however that ends. It has a process group of its
// own, so Ctrl-C reaches us alone.
class ChildProcess {
 public:
  // Runs no shell, and searches no PATH. What the child prints is added to `log`, if there is one.
  explicit ChildProcess(std::vector<std::string> words, const Path& log = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Kills the child if it still runs.
  ~ChildProcess();

  int id() const { return id_; }

  // Asks it to save and stop, the first time only: a second signal would kill it.
  void interrupt();
  // Once it has ended: its exit status, or minus the signal that ended it.
  std::optional<int> status();
  // Whether that status means that somebody else ended it.
  static bool was_stopped(int status);

 private:
  int id_ = 0;
  std::optional<int> status_;
  bool is_interrupted_ = false;
};

}  // namespace kiai
