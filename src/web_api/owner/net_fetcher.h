// Lists and downloads KataGo's published nets for the app. Nothing reaches the network until a page
// asks. Safe from any thread.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "backend/config.h"
#include "download/published_net.h"
#include "web_api/json.h"

namespace kiai::web_api {

class NetFetcher {
 public:
  // The speed of `device` decides which net is suggested.
  NetFetcher(std::string server, backend::BackendConfig device)
      : server_(std::move(server)), device_(std::move(device)) {}

  // Those under /api/published. The handlers refer to this object.
  http::Routes routes();

 private:
  WebJson list();
  void start(const std::string& name);
  WebJson progress();

  const std::string server_;
  const backend::BackendConfig device_;
  std::mutex starting_;  // Guards `thread_`.
  std::mutex mutex_;     // Guards the next four.
  std::vector<download::PublishedNet> listed_;
  std::optional<download::PublishedNet> wanted_;
  bool is_running_ = false;
  std::string failure_;
  std::atomic<std::int64_t> bytes_ = 0;
  std::jthread thread_;  // Last, so that it ends before the rest.
};

}  // namespace kiai::web_api
