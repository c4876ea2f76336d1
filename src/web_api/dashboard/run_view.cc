#include "web_api/dashboard/run_view.h"

#include <ranges>

#include "hosting/host_status.h"
#include "rating/ladder.h"
#include "web_api/dashboard/run_files.h"
#include "web_api/dashboard/run_metadata.h"
#include "web_api/dashboard/run_progress.h"

namespace kiai::web_api {
namespace {

constexpr std::size_t kPointsAChart = 200;
constexpr std::size_t kPointsASummary = 40;
constexpr std::int64_t kChunksAPage = 1000;
constexpr std::size_t kMatchesShown = 10;
constexpr std::size_t kEventsShown = 10;

const char* state_of_run(const Path& directory, const data::History& history) {
  // A hosted trainer closes its history for a moment at a purge or a rollback.
  if (history.is_training || hosting::is_hosted_now(directory)) return "training";
  const bool reached_goal = !history.points.empty() &&
                            history.points.back().seconds >= history.points.back().goal_seconds;
  return has_finished(directory).value_or(reached_goal) ? "finished" : "stopped";
}

}  // namespace

RunView::RunView(const Path& directory, RunAdvisor advisor)
    : directory_(directory),
      advisor_(std::move(advisor)),
      games_(directory),
      openings_(directory) {}

data::RunIndex RunView::open_index() const {
  file_within(directory_, data::RunIndex::kFileName);
  return {directory_, /*create=*/false};
}

std::shared_ptr<const RunView::Index> RunView::index() {
  return index_.get([&] {
    const data::RunIndex stored = open_index();
    return Index{stored.totals(), stored.nets(), stored.matches(), stored.references(),
                 rating::RatingLadder(stored).comparisons()};
  });
}

data::History RunView::history() const {
  return data::read_history(file_within(directory_, data::kHistoryName));
}

WebJson RunView::summary_of(const Index& index, const data::History& history,
                            std::size_t ratings) const {
  const data::HistoryPoint now =
      history.points.empty() ? data::HistoryPoint() : history.points.back();
  const char* state = state_of_run(directory_, history);
  // A trainer that dies loses what it did after its last net, so the history may be ahead.
  const data::HistoryPoint ahead =
      std::string_view(state) == "training" ? now : data::HistoryPoint();
  return {{"state", state},
          {"seconds", std::max(ahead.seconds, index.nets.empty() ? 0 : index.nets.back().seconds)},
          {"goalSeconds", now.goal_seconds},
          {"games", index.totals.games},
          {"rows", index.totals.rows},
          {"steps", std::max(ahead.steps, index.totals.steps)},
          {"nets", index.totals.nets},
          {"ratings", ratings_json(index.nets, ratings)}};
}

WebJson RunView::contributor(const std::string& name) const {
  if (!std::filesystem::exists(file_within(directory_, hosting::Ledger::file_in(""))))
    return nullptr;
  const std::optional<hosting::Contributor> found =
      hosting::contributor_named(hosting::Ledger(directory_, /*create=*/false), name);
  return found ? WebJson::parse(hosting::to_message(*found)) : WebJson();
}

WebJson RunView::describe_host() {
  file_within(directory_, hosting::Ledger::file_in(""));
  std::optional<hosting::HostStatus> status = hosting::read_host_status(directory_, open_index());
  if (!status) return nullptr;
  if (const std::int64_t purges = status->counters["purges_ordered"]; purges != purges_) {
    purged_games_ = hosting::purged_games(hosting::Ledger(directory_, /*create=*/false));
    purges_ = purges;
  }
  WebJson host = WebJson::parse(hosting::to_message(*status));
  for (WebJson& worker : host["contributors"])
    worker["purged"] = purged_games_[worker["name"].get<std::string>()];
  std::int64_t purged = 0;
  for (const auto& [name, games] : purged_games_) purged += games;
  host["purged"] = purged;
  host["is_hosted"] = hosting::is_hosted_now(directory_);
  return host;
}

WebJson RunView::describe(const Index& index) {
  const data::History past = history();
  WebJson json = summary_of(index, past, kPointsAChart);
  WebJson notices = WebJson::array();
  for (const std::string& notice :
       {describe_standstill(past), advisor_ ? advisor_(index.nets) : ""}) {
    if (!notice.empty()) notices.push_back(notice);
  }
  WebJson host = describe_host();
  if (!host.is_null()) {
    notices.insert(notices.end(), host["notices"].begin(), host["notices"].end());
    // `index` may be older than the contributors' counts.
    for (const char* total : {"games", "rows"}) json[total] = host[total];
  }
  json["history"] = history_json(past.points, kPointsAChart, /*is_hosted=*/!host.is_null());
  json["events"] = events_json(past.events, kEventsShown);
  json["matches"] = rating_matches_json(index.matches, kMatchesShown);
  json["references"] = references_json(index.references);
  json["comparisons"] = index.comparisons;
  json["host"] = std::move(host);
  json["notices"] = std::move(notices);
  return json;
}

std::string RunView::overview() {
  const std::shared_ptr<const Index> now = index();
  return *overview_text_.get([&] { return dump_json(describe(*now)); });
}

std::string RunView::games() {
  return *games_text_.get([&] {
    const data::RunIndex stored = open_index();
    return dump_json(WebJson{{"trend", games_.trend(stored)}, {"recent", games_.recent(stored)}});
  });
}

std::string RunView::openings() {
  const std::shared_ptr<const Index> now = index();
  return *openings_text_.get([&] { return dump_json(openings_.of(now->nets)); });
}

WebJson RunView::summary() { return summary_of(*index(), history(), kPointsASummary); }

WebJson RunView::snapshot() {
  index_.expire();
  for (Throttled<std::string>* text : {&overview_text_, &games_text_, &openings_text_})
    text->expire();
  return {{"overview", WebJson::parse(overview())},
          {"games", WebJson::parse(games())},
          {"openings", WebJson::parse(openings())},
          {"nets", nets(0, /*rated_only=*/false)},
          {"ratedNets", nets(0, /*rated_only=*/true)}};
}

WebJson RunView::nets(std::size_t page, bool rated_only) {
  const std::shared_ptr<const Index> now = index();
  WebJson listed = WebJson::array();
  std::size_t count = 0;
  for (const data::NetEntry& net : std::views::reverse(now->nets)) {
    if (rated_only && !net.rating) continue;
    if (count++ / kNetsAPage == page) listed.push_back(net_json(net));
  }
  return {{"pages", (count + kNetsAPage - 1) / kNetsAPage}, {"nets", std::move(listed)}};
}

WebJson RunView::chunks(std::int64_t game) const {
  WebJson listed = WebJson::array();
  for (const data::ChunkEntry& chunk : open_index().chunks_from(game, kChunksAPage)) {
    listed.push_back({{"firstGame", chunk.first_game},
                      {"games", chunk.games},
                      {"bytes", chunk.bytes},
                      {"sha256", chunk.sha256}});
  }
  return listed;
}

Path RunView::chunk_file(std::int64_t game) const {
  const std::vector<data::ChunkEntry> found = open_index().chunks_from(game, 1);
  if (found.empty() || found.front().first_game > game)
    throw http::NotFound("the run does not store that game");
  return file_within(directory_, found.front().file());
}

std::int64_t RunView::newest_net() {
  const std::shared_ptr<const Index> now = index();
  if (now->nets.empty()) throw http::NotFound("the run has no net yet");
  return now->nets.back().number;
}

Path RunView::net_file(std::optional<std::int64_t> number) {
  const std::shared_ptr<const Index> now = index();
  for (const data::NetEntry& net : std::views::reverse(now->nets)) {
    if (!number || net.number == *number) return file_within(directory_, net.file());
  }
  throw http::NotFound("the run does not store that net; choose another");
}

}  // namespace kiai::web_api
