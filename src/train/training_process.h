// `kiai train` as a child process, so that runs can go side by side and fail alone.
#pragma once

#include "base/child_process.h"
#include "base/options.h"

namespace kiai {

class TrainingProcess : public ChildProcess {
 public:
  TrainingProcess(const Path& program, const Path& run, const Settings& settings, const Path& log);

  bool has_ended() { return status().has_value(); }
};

}  // namespace kiai
