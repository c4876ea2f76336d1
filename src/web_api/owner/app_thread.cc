#include "web_api/owner/app_thread.h"

#include <utility>

#include "base/log.h"

namespace kiai::web_api {
namespace {

// How long a call may have to wait while the app searches.
constexpr Seconds kWorkSlice{0.01};

}  // namespace

AppThread::AppThread(const Path& library, app::Nets& nets)
    : app_(library, nets), thread_([this] { run(); }) {}

AppThread::~AppThread() {
  is_ending_ = true;
  calls_.close();
}

void AppThread::run() {
  for (bool has_work = false; !is_ending_;) {
    for (auto call = has_work ? calls_.pop_within(Seconds(0)) : calls_.pop(); call;
         call = calls_.pop_within(Seconds(0))) {
      (*call)();
    }
    try {
      has_work = app_.work(kWorkSlice);
    } catch (const std::exception& error) {
      // Such as a lack of memory. This process may be training a run too, which must go on.
      log_line(std::string("The app's search failed: ") + error.what());
      has_work = false;
    }
  }
}

http::Routes AppThread::routes() {
  http::Routes routes;
  for (const std::string& name : app_.call_names()) {
    routes["POST /api/" + name] = [this, name](const http::WebRequest& request) {
      std::packaged_task<std::string()> call([&] {
        return request.query.contains("arguments")
                   ? app_.call(name, request.text("arguments"), request.body)
                   : app_.call(name, request.body);
      });
      std::future<std::string> answer = call.get_future();
      calls_.push(std::move(call));
      return http::WebReply{answer.get()};
    };
  }
  return routes;
}

}  // namespace kiai::web_api
