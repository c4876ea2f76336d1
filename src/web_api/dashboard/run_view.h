// One run as the dashboard shows it. It only reads, and may be used from any thread.
#pragma once

#include "data/run/run_history.h"
#include "web_api/dashboard/run_games.h"
#include "web_api/dashboard/run_openings.h"
#include "web_api/throttled.h"
#include "web_api/web_sources.h"

namespace kiai::web_api {

class RunView {
 public:
  static constexpr std::size_t kNetsAPage = 10;

  RunView(const Path& directory, RunAdvisor advisor);

  // As JSON text, which many requests share.
  std::string overview();
  std::string games();
  std::string openings();

  // Little enough to draw beside many other runs.
  WebJson summary();
  // All that its page shows, as it is now, whatever that costs.
  WebJson snapshot();
  // Newest first.
  WebJson nets(std::size_t page, bool rated_only);
  // From the chunk that holds that game, which counts from 0.
  WebJson chunks(std::int64_t game) const;
  // Null if the run has no worker of that name.
  WebJson contributor(const std::string& name) const;
  // Throws NotFound.
  Path chunk_file(std::int64_t game) const;
  // Throws NotFound. Without a number, the newest.
  Path net_file(std::optional<std::int64_t> number);
  // Its number. Throws NotFound if there is none yet.
  std::int64_t newest_net();

 private:
  struct Index {
    data::RunTotals totals;
    std::vector<data::NetEntry> nets;
    std::vector<data::RatingMatch> matches;
    std::vector<data::ReferenceEntry> references;
    std::vector<std::string> comparisons;
  };

  data::RunIndex open_index() const;
  std::shared_ptr<const Index> index();
  data::History history() const;
  // The run's state and totals, with at most that many ratings.
  WebJson summary_of(const Index& index, const data::History& history, std::size_t ratings) const;
  // Null unless it has been hosted.
  WebJson describe_host();
  WebJson describe(const Index& index);

  const Path directory_;
  const RunAdvisor advisor_;
  RunGames games_;
  RunOpenings openings_;
  // By worker, after that many purges. `overview_text_` guards both.
  std::map<std::string, std::int64_t> purged_games_;
  std::int64_t purges_ = 0;
  Throttled<Index> index_;
  Throttled<std::string> overview_text_;
  Throttled<std::string> games_text_;
  Throttled<std::string> openings_text_;
};

}  // namespace kiai::web_api
