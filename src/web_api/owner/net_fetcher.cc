#include "web_api/owner/net_fetcher.h"

#include <algorithm>
#include <cmath>

#include "download/catalog.h"
#include "download/install.h"
#include "download/machine_speed.h"

namespace kiai::web_api {

WebJson NetFetcher::list() {
  const std::vector<download::PublishedNet> nets = download::Catalog(server_).best_of_each_shape();
  const auto speed = download::MachineSpeed::measure(device_);
  const std::string suggested = in_order_of_preference(nets, speed).front().name;
  WebJson json{{"licence", download::kNetLicence}};
  for (const download::PublishedNet& net : nets) {
    json["nets"].push_back({{"name", net.name},
                            {"bytes", net.bytes},
                            {"visitsASecond", std::llround(speed.visits_a_second(net))},
                            {"isSuggested", net.name == suggested}});
  }
  const std::scoped_lock lock(mutex_);
  listed_ = nets;
  return json;
}

// A download that is under way stops, and keeps its bytes for another time.
void NetFetcher::start(const std::string& name) {
  const std::scoped_lock starting(starting_);
  thread_ = {};
  const std::scoped_lock lock(mutex_);
  wanted_.reset();
  failure_.clear();
  if (name.empty()) return;
  const auto net = std::ranges::find(listed_, name, &download::PublishedNet::name);
  if (net == listed_.end()) throw UsageError("that net is not in the list; fetch the list again");
  wanted_ = *net;
  is_running_ = true;
  bytes_ = 0;
  thread_ = std::jthread([this, wanted = *net](const std::stop_token& stop) {
    std::string failure;
    try {
      download::install(wanted, {.on_progress = [&](std::int64_t bytes) {
                          bytes_ = bytes;
                          if (stop.stop_requested()) throw Error("the download was stopped");
                        }});
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const std::scoped_lock ending(mutex_);
    failure_ = std::move(failure);
    is_running_ = false;
  });
}

WebJson NetFetcher::progress() {
  const std::scoped_lock lock(mutex_);
  if (!wanted_) return nullptr;
  return {{"name", wanted_->name},
          {"bytes", bytes_.load()},
          {"wholeBytes", wanted_->bytes},
          {"isRunning", is_running_},
          {"failure", failure_}};
}

http::Routes NetFetcher::routes() {
  return {{"POST /api/published/list",
           json_route([this](const WebJson& /*request*/) { return list(); })},
          {"POST /api/published/get", json_route([this](const WebJson& request) {
             start(request.at("name"));
             return progress();
           })},
          {"POST /api/published/progress",
           json_route([this](const WebJson& /*request*/) { return progress(); })}};
}

}  // namespace kiai::web_api
