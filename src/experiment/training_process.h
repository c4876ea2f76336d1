// `kiai train` as a child process, so that runs can go side by side and fail alone.
#pragma once

#include "base/options/options.h"
#include "base/os/child_process.h"

namespace kiai::experiment {

class TrainingProcess : public ChildProcess {
 public:
  TrainingProcess(const Path& program, const Path& run, const Settings& settings, const Path& log);

  bool has_ended() { return status().has_value(); }
};

}  // namespace kiai::experiment
