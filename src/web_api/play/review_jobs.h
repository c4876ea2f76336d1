// Reviews that run in the background while their pages ask how far they are. Only the newest runs,
// and the last few are kept, so a reload finds its review again. Safe from any thread.
#pragma once

#include <deque>

#include "web_api/play/engine_cache.h"

namespace kiai::web_api {

class ReviewJobs {
 public:
  explicit ReviewJobs(EngineCache& engines) : engines_(engines) {}

  // The handlers refer to this object.
  http::Routes routes();

 private:
  class Job;

  std::shared_ptr<Job> open(const http::WebRequest& request);
  std::shared_ptr<Job> find(const http::WebRequest& request);

  EngineCache& engines_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Job>> jobs_;  // Newest first.
};

}  // namespace kiai::web_api
