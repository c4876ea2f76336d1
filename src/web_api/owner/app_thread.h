// Hosts the app behind HTTP. Its own thread answers the calls in their order, and searches whenever
// none is waiting.
#pragma once

#include <future>
#include <thread>

#include "app/app.h"
#include "base/threads/channel.h"
#include "http/server.h"

namespace kiai::web_api {

class AppThread {
 public:
  // `nets` outlives it, and only its thread uses them from now on.
  AppThread(const Path& library, app::Nets& nets);
  ~AppThread();

  // POST /api/NAME for each of the app's calls. The body holds the arguments, unless the query's
  // `arguments` do: then it is a file. The handlers refer to this object.
  http::Routes routes();

 private:
  void run();

  app::App app_;
  Channel<std::packaged_task<std::string()>> calls_{SIZE_MAX};
  std::atomic<bool> is_ending_ = false;
  std::jthread thread_;  // Last, so that it starts after the rest and ends before it.
};

}  // namespace kiai::web_api
