// The dashboard's routes, over a directory that holds a run, an experiment, or several of either.
// None of them writes or searches. Safe from any thread.
#pragma once

#include <set>

#include "web_api/dashboard/run_files.h"
#include "web_api/dashboard/run_view.h"

namespace kiai::web_api {

struct RunTitle {
  std::string own;    // "komi +5, seed 1"
  std::string group;  // "komi +5". Only the seeds of one variant share it.
};

class Dashboard {
 public:
  // The directory need not exist yet.
  Dashboard(const Path& root, RunAdvisor advisor);

  // The handlers refer to this object.
  http::Routes routes();

  std::shared_ptr<const RunListing> listing();
  // By its name in the listing. Throws NotFound for any other.
  RunView& run(const std::string& name);

  RunTitle title_of(const std::string& name) const;

  // Its runs and experiments.
  WebJson describe_all();
  // Of a directory that is itself a run: all that its pages show, as it is now.
  WebJson snapshot();

 private:
  const Path root_;
  const RunAdvisor advisor_;
  Throttled<RunListing> listing_;
  Throttled<std::string> all_text_;
  std::mutex converting_;
  std::mutex mutex_;
  std::map<std::string, RunView> runs_;
  std::set<std::string> logged_failures_;
};

}  // namespace kiai::web_api
