#include "server/run_view.h"

#include <ranges>

#include "cluster/host_status.h"
#include "server/run_files.h"
#include "server/run_progress.h"

namespace kiai {
namespace {

constexpr std::size_t kPointsAChart = 200;
constexpr std::size_t kPointsASummary = 40;
constexpr std::int64_t kChunksAPage = 1000;
constexpr std::size_t kMatchesShown = 10;

}  // namespace

RunView::RunView(const Path& directory, RunAdvisor advisor)
    : directory_(directory),
      advisor_(std::move(advisor)),
      games_(directory),
      openings_(directory) {}

RunIndex RunView::open_index() const {
  file_within(directory_, RunIndex::kFileName);
  return {directory_, /*create=*/false};
}

std::shared_ptr<const RunView::Index> RunView::index() {
  return index_.get([&] {
    const RunIndex stored = open_index();
    return Index{stored.totals(), stored.nets()};
  });
}

WebJson RunView::describe(const Index& index) const {
  const History history = read_history(file_within(directory_, kHistoryName));
  const HistoryPoint now = history.points.empty() ? HistoryPoint() : history.points.back();
  WebJson notices = WebJson::array();
  for (const std::string& notice :
       {describe_standstill(history), advisor_ ? advisor_(index.nets) : ""}) {
    if (!notice.empty()) notices.push_back(notice);
  }
  WebJson host;
  if (std::filesystem::exists(file_within(directory_, Ledger::file_in("")))) {
    host =
        WebJson::parse(to_message(host_status(Ledger(directory_, /*create=*/false), open_index())));
    notices.insert(notices.end(), host["notices"].begin(), host["notices"].end());
  }
  return {{"isTraining", history.is_training},
          {"seconds", std::max(now.seconds, index.nets.empty() ? 0 : index.nets.back().seconds)},
          {"goalSeconds", now.goal_seconds},
          {"games", index.totals.games},
          {"rows", index.totals.rows},
          {"steps", std::max(now.steps, index.totals.steps)},
          {"nets", index.totals.nets},
          {"ratings", ratings_json(index.nets, kPointsAChart)},
          {"history", history_json(history.points, kPointsAChart)},
          {"matches", rating_matches_json(index.nets, kMatchesShown)},
          {"host", std::move(host)},
          {"notices", std::move(notices)}};
}

std::string RunView::overview() {
  const std::shared_ptr<const Index> now = index();
  return *overview_text_.get([&] { return to_text(describe(*now)); });
}

std::string RunView::games() {
  return *games_text_.get([&] {
    const RunIndex stored = open_index();
    return to_text({{"trend", games_.trend(stored)}, {"recent", games_.recent(stored)}});
  });
}

std::string RunView::openings() {
  const std::shared_ptr<const Index> now = index();
  return *openings_text_.get([&] { return to_text(openings_.of(now->nets)); });
}

WebJson RunView::summary() {
  const std::shared_ptr<const Index> now = index();
  return {{"games", now->totals.games},
          {"steps", now->totals.steps},
          {"seconds", now->nets.empty() ? 0 : now->nets.back().seconds},
          {"ratings", ratings_json(now->nets, kPointsASummary)}};
}

WebJson RunView::nets(std::size_t page, bool rated_only) {
  const std::shared_ptr<const Index> now = index();
  WebJson listed = WebJson::array();
  std::size_t count = 0;
  for (const NetEntry& net : std::views::reverse(now->nets)) {
    if (rated_only && !net.rating) continue;
    if (count++ / kNetsAPage == page) listed.push_back(net_json(net));
  }
  return {{"pages", (count + kNetsAPage - 1) / kNetsAPage}, {"nets", std::move(listed)}};
}

WebJson RunView::chunks(std::int64_t game) const {
  WebJson listed = WebJson::array();
  for (const ChunkEntry& chunk : open_index().chunks_from(game, kChunksAPage)) {
    listed.push_back({{"firstGame", chunk.first_game},
                      {"games", chunk.games},
                      {"bytes", chunk.bytes},
                      {"sha256", chunk.sha256}});
  }
  return listed;
}

Path RunView::chunk_file(std::int64_t game) const {
  const std::vector<ChunkEntry> found = open_index().chunks_from(game, 1);
  if (found.empty() || found.front().first_game > game)
    throw NotFound("the run does not store that game");
  return file_within(directory_, found.front().file());
}

Path RunView::net_file(std::optional<std::int64_t> number) {
  const std::shared_ptr<const Index> now = index();
  for (const NetEntry& net : std::views::reverse(now->nets)) {
    if (!number || net.number == *number) return file_within(directory_, net.file());
  }
  throw NotFound("the run does not store that net; choose another");
}

}  // namespace kiai
