#include "web_api/owner/local_nets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/trained_terms.h"
#include "base/blame.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "go/records/find_games.h"
#include "net/model/named_nets.h"
#include "net/store/default_net.h"
#include "net/store/installed_nets.h"

namespace kiai::web_api {
namespace {

constexpr std::size_t kEnginesKept = 2;
constexpr std::string_view kRunNetPrefix = "run:";

bool is_same_net(const std::string& a, const std::string& b) {
  return go::true_path(a) == go::true_path(b);
}

}  // namespace

LocalNets::LocalNets(std::span<const std::string> named, EngineLoader load, Dashboard* dashboard)
    : load_(std::move(load)), dashboard_(dashboard) {
  for (const std::string& net : named) offer(net);
  offer(net::kBuiltInNet);
  chosen_ = offers_.front().choice.id;
}

void LocalNets::offer(const std::string& net) {
  if (std::ranges::any_of(offers_, [&](const Offer& other) { return is_same_net(other.net, net); }))
    return;
  const std::string file = Path(net).filename().string();
  const std::string first_name(net == net::kBuiltInNet ? "Built-in"
                                                       : net::without_net_ending(file));
  std::string name = first_name;
  for (int number = 2;
       std::ranges::count(offers_, name, [](const Offer& other) { return other.choice.name; }) > 0;
       ++number) {
    name = fmt::format("{} ({})", first_name, number);
  }
  offers_.push_back({{"net:" + valid_utf8(name), name, app::playable_terms(net)}, net});
}

void LocalNets::offer_installed() {
  for (const net::InstalledNet& net : net::installed_nets()) offer(net.file.string());
}

std::vector<app::NetChoice> LocalNets::list_runs() const {
  std::vector<app::NetChoice> choices;
  const std::shared_ptr<const RunListing> listing = dashboard_->listing();
  for (const std::string& run : listing->runs) {
    app::NetChoice& choice = choices.emplace_back();
    choice.id = fmt::format("{}newest:{}", kRunNetPrefix, run);
    choice.name = "Newest of " + (run.empty() ? "this run" : dashboard_->title_of(run).own);
    try {
      choice.terms = app::playable_terms(dashboard_->run(run).net_file(std::nullopt));
    } catch (const Error&) {
      continue;  // It has no net yet, or cannot be read.
    }
  }
  return choices;
}

std::vector<app::NetChoice> LocalNets::choices() {
  offer_installed();
  std::vector<app::NetChoice> choices;
  choices.reserve(offers_.size());
  for (const Offer& offer : offers_) choices.push_back(offer.choice);
  if (dashboard_ != nullptr)
    std::ranges::copy(*runs_.get([&] { return list_runs(); }), std::back_inserter(choices));
  return choices;
}

LocalNets::Offer LocalNets::find(const std::string& id) {
  const std::size_t colon = id.find(':', kRunNetPrefix.size());
  if (id.starts_with(kRunNetPrefix) && colon != std::string::npos && dashboard_ != nullptr) {
    const std::string which = id.substr(kRunNetPrefix.size(), colon - kRunNetPrefix.size());
    const std::string run = id.substr(colon + 1);
    const std::optional<std::int64_t> wanted = parse_number<std::int64_t>(which);
    if (wanted || which == "newest") {
      return blame_user([&] {
        RunView& view = dashboard_->run(run);
        const std::int64_t number = wanted ? *wanted : view.newest_net();
        const std::string file = view.net_file(number).string();
        return Offer{{fmt::format("{}{}:{}", kRunNetPrefix, number, run),
                      fmt::format("Net {} of the run", number)},
                     file};
      });
    }
  }
  const auto has_id = [&](const Offer& offer) { return offer.choice.id == id; };
  if (std::ranges::none_of(offers_, has_id)) offer_installed();
  const auto found = std::ranges::find_if(offers_, has_id);
  if (found == offers_.end()) throw UsageError("that net is not on offer; choose another");
  return *found;
}

app::Engine LocalNets::load(const std::string& id) {
  const Offer offer = find(id);
  const auto found =
      std::ranges::find_if(loaded_, [&](const auto& one) { return one.first == offer.net; });
  if (found != loaded_.end()) {
    std::rotate(loaded_.begin(), found, found + 1);
  } else {
    loaded_.emplace_front(offer.net, load_(offer.net));
    if (loaded_.size() > kEnginesKept) loaded_.pop_back();
  }
  app::Engine engine = loaded_.front().second;
  engine.id = offer.choice.id;
  engine.name = offer.choice.name;
  return engine;
}

void LocalNets::choose(const std::string& id) {
  const std::string net = find(id).net;
  const std::string fixed_id = load(id).id;
  const auto is_it = [&](const net::InstalledNet& installed) {
    return is_same_net(installed.file.string(), net);
  };
  if (net == net::kBuiltInNet || std::ranges::any_of(net::installed_nets(), is_it))
    net::set_default_net(net);
  chosen_ = fixed_id;
}

}  // namespace kiai::web_api
