// The dashboard's routes, over a directory that holds a run, an experiment, or several of either.
// None of them writes or searches. Safe from any thread.
#pragma once

#include "server/run_files.h"
#include "server/run_view.h"

namespace kiai {

class Dashboard {
 public:
  // The directory need not exist yet.
  Dashboard(const Path& root, RunAdvisor advisor);

  // They refer to this object.
  Routes routes();

  std::shared_ptr<const RunListing> listing();
  // By its name in the listing. Throws NotFound for any other.
  RunView& run(const std::string& name);

  // Its runs and experiments.
  WebJson describe_all();

 private:
  const Path root_;
  const RunAdvisor advisor_;
  Throttled<RunListing> listing_;
  Throttled<std::string> all_text_;
  std::mutex converting_;
  std::mutex mutex_;
  std::map<std::string, RunView> runs_;
};

}  // namespace kiai
