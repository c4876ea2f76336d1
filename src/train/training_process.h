// `kiai train` as a child process, so that runs can go side by side and fail alone.
#pragma once

#include "base/files.h"
#include "base/options.h"

namespace kiai {

// The child dies with this process, however that ends. It has a process group of its own, so Ctrl-C
// reaches us alone.
class TrainingProcess {
 public:
  // Runs no shell. What the child prints is added to `log`.
  TrainingProcess(const Path& program, const Path& run, const Settings& settings, const Path& log);
  TrainingProcess(const TrainingProcess&) = delete;
  TrainingProcess& operator=(const TrainingProcess&) = delete;
  // Kills the child if it still runs.
  ~TrainingProcess();

  // Asks it to save and stop, the first time only: a second signal would kill it.
  void interrupt();
  bool has_ended();

 private:
  int process_ = 0;  // 0 once it has been reaped.
  bool is_interrupted_ = false;
};

}  // namespace kiai
