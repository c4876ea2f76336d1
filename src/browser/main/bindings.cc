// What the site's worker calls. web/site/workers/engine.ts is the other side.
#include <emscripten/bind.h>

#include <new>
#include <optional>
#include <string>

#include "app/app.h"
#include "base/error.h"
#include "base/os/system.h"
#include "browser/pausing.h"
#include "browser/site_nets.h"

namespace kiai::browser {
namespace {

// The statuses are those of HTTP, as the app's pages know them from `kiai ui`.
struct Answer {
  int status = 200;
  std::string text;  // JSON, or else what went wrong.
};

template <class Action>
Answer answer_of(Action action) {
  set_paused(false);
  try {
    return {.text = action()};
  } catch (const UsageError& error) {
    return {400, error.what()};
  } catch (const std::bad_alloc&) {
    return {500, "the browser has no more memory for kiai"};
  } catch (const std::exception& error) {
    return {500, error.what()};
  }
}

class Site {
 public:
  Site(const std::string& folder, const std::string& picked_net)
      : nets_(Path(folder) / "chosen-net", picked_net), app_(Path(folder) / "games", nets_) {}

  Answer call(const std::string& name, const std::string& arguments, const std::string& bytes) {
    return answer_of([&] { return app_.call(name, arguments, bytes); });
  }

  Answer work(double seconds) {
    return answer_of([&] { return app_.work(Seconds(seconds)) ? "true" : "false"; });
  }

  Answer pick_net(const std::string& file) {
    return answer_of([&] { return nets_.pick(file); });
  }

  void forget_net() { nets_.forget_picked(); }

 private:
  SiteNets nets_;
  app::App app_;
};

EMSCRIPTEN_BINDINGS(kiai) {
  emscripten::value_object<Answer>("Answer")
      .field("status", &Answer::status)
      .field("text", &Answer::text);
  emscripten::class_<Site>("Site")
      .constructor<std::string, std::string>()
      .function("call", &Site::call)
      .function("work", &Site::work)
      .function("pickNet", &Site::pick_net)
      .function("forgetNet", &Site::forget_net);
  emscripten::function("setPaused", &set_paused);
  emscripten::function("threads", &usable_cores);
}

}  // namespace
}  // namespace kiai::browser
