// The nets on this machine, for the app: those that the user named, those that are installed, and
// those of the dashboard's runs. Each is loaded on first use, and only the last few stay.
#pragma once

#include <deque>

#include "app/nets.h"
#include "web_api/dashboard/dashboard.h"

namespace kiai::web_api {

// Ids are "net:NAME", "run:NUMBER:RUN" and "run:newest:RUN". None of them is taken as a path.
class LocalNets final : public app::Nets {
 public:
  // The first of `named` is the chosen one. `dashboard` may be null.
  LocalNets(std::span<const std::string> named, EngineLoader load, Dashboard* dashboard);

  std::vector<app::NetChoice> choices() override;
  app::Engine load(const std::string& id) override;
  std::string chosen() override { return chosen_; }
  // A built-in or installed net also becomes the user's default.
  void choose(const std::string& id) override;

 private:
  struct Offer {
    app::NetChoice choice;
    std::string net;  // As the command line names it.
  };

  void offer(const std::string& net);
  void offer_installed();
  std::vector<app::NetChoice> list_runs() const;
  Offer find(const std::string& id);

  const EngineLoader load_;
  Dashboard* const dashboard_;
  std::vector<Offer> offers_;
  Throttled<std::vector<app::NetChoice>> runs_;
  std::string chosen_;
  std::deque<std::pair<std::string, app::Engine>> loaded_;  // By net, the last used first.
};

}  // namespace kiai::web_api
