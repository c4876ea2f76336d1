// The nets that the pages may search with. Each is loaded on first use, and only the last few stay.
// Safe from any thread.
#pragma once

#include <deque>

#include "web_api/dashboard/dashboard.h"

namespace kiai::web_api {

class EngineCache {
 public:
  // `nets` are the user's. `dashboard`, if not null, adds those of its runs.
  EngineCache(std::vector<std::string> nets, EngineLoader load, Dashboard* dashboard);

  // Ids, names and the board and rules that they were trained on: the user's nets, then each run's
  // newest.
  WebJson choices();

  // Takes "net:INDEX", "run:NUMBER:RUN" or "run:newest:RUN". Throws NotFound for anything else.
  WebEngine engine(const std::string& id);

 private:
  WebJson list_choices() const;
  std::string net_of(const std::string& id) const;

  const std::vector<std::string> nets_;
  const EngineLoader load_;
  Dashboard* const dashboard_;
  Throttled<WebJson> choices_;
  std::mutex mutex_;
  std::deque<std::pair<std::string, WebEngine>> loaded_;  // By net, the last used first.
};

}  // namespace kiai::web_api
