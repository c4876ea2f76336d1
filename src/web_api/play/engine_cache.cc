#include "web_api/play/engine_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "web_api/dashboard/run_metadata.h"

namespace kiai::web_api {
namespace {

constexpr std::size_t kEnginesKept = 2;
constexpr std::string_view kUserNetPrefix = "net:";
constexpr std::string_view kRunNetPrefix = "run:";

}  // namespace

EngineCache::EngineCache(std::vector<std::string> nets, EngineLoader load, Dashboard* dashboard)
    : nets_(std::move(nets)), load_(std::move(load)), dashboard_(dashboard) {}

WebJson EngineCache::choices() {
  return *choices_.get([&] { return list_choices(); });
}

WebJson EngineCache::list_choices() const {
  WebJson json = WebJson::array();
  for (std::size_t i = 0; i < nets_.size(); ++i) {
    json.push_back({{"id", fmt::format("{}{}", kUserNetPrefix, i)},
                    {"name", Path(nets_[i]).filename().string()},
                    {"terms", game_setup_json(nets_[i])}});
  }
  if (dashboard_ == nullptr) return json;
  const std::shared_ptr<const RunListing> listing = dashboard_->listing();
  for (const std::string& run : listing->runs) {
    json.push_back(
        {{"id", fmt::format("{}newest:{}", kRunNetPrefix, run)},
         {"name", "Newest of " + (run.empty() ? "this run" : dashboard_->title_of(run).own)}});
    try {
      json.back()["terms"] = game_setup_json(dashboard_->run(run).net_file(std::nullopt));
    } catch (const Error&) {
      json.back()["terms"] = nullptr;  // It has no net yet, or cannot be read.
    }
  }
  return json;
}

std::string EngineCache::net_of(const std::string& id) const {
  if (id.starts_with(kUserNetPrefix)) {
    const auto index = parse_number<std::size_t>(id.substr(kUserNetPrefix.size()));
    if (index && *index < nets_.size()) return nets_[*index];
  }
  const std::size_t colon = id.find(':', kRunNetPrefix.size());
  if (id.starts_with(kRunNetPrefix) && colon != std::string::npos && dashboard_ != nullptr) {
    const std::string which = id.substr(kRunNetPrefix.size(), colon - kRunNetPrefix.size());
    const auto number = parse_number<std::int64_t>(which);
    if (number || which == "newest") {
      return dashboard_->run(id.substr(colon + 1)).net_file(number).string();
    }
  }
  throw http::NotFound("that net is not on offer; choose another");
}

WebEngine EngineCache::engine(const std::string& id) {
  const std::string net = net_of(id);
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(loaded_, [&](const auto& one) { return one.first == net; });
  if (found != loaded_.end()) {
    std::rotate(loaded_.begin(), found, found + 1);
  } else {
    loaded_.emplace_front(net, load_(net));
    if (loaded_.size() > kEnginesKept) loaded_.pop_back();
  }
  return loaded_.front().second;
}

}  // namespace kiai::web_api
