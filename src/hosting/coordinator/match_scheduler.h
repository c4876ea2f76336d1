// Has workers play the rating ladder's matches, one at a time, and keeps track of which net plays
// the run's games.
//
// A gate's match is split into three panels, which are groups of workers. Each worker is in one
// panel, each panel reaches a verdict from its own games, and two must agree. So no single worker
// can promote a net, or keep it out. One person may be many strangers, so these play in no gate,
// and together at most half of any other match.
#pragma once

#include "hosting/coordinator/job_store.h"
#include "hosting/host_settings.h"
#include "rating/ladder.h"

namespace kiai::hosting {

struct Champion {
  std::int64_t number = -1;
  std::string sha256;  // Empty until the run has a net.
};

class MatchScheduler {
 public:
  explicit MatchScheduler(const Ledger& ledger) : ledger_(ledger) {}

  Champion champion() const;
  // Seconds since the net was the champion, which plays self-play. Nothing if it never was.
  std::optional<double> seconds_out_of_play(const std::string& sha256) const;

  // A job of some games of the open match. Its id is 0 if the match does not need this worker.
  Job issue(const Identity& worker, int most_games, const Plan& plan, const Lease& lease) const;
  bool is_out(std::int64_t job) const;
  // Stores a job's result. False if the job is already done, or void.
  bool record(std::int64_t job, const std::string& build, const match::GameTally& tally) const;

  // Closes a match that is decided, opens the next if one is due, and changes the champion when a
  // net has earned that.
  void advance(const data::RunIndex& index, const Plan& plan, const HostSettings& settings) const;
  // Works every rating out again from the games that still count.
  void rate_all(const data::RunIndex& index) const;
  // An index of version 2 stored only ratings, from which matches were inferred. The first call
  // replaces those by the ledger's real matches.
  void pool_earlier_matches(const data::RunIndex& index) const;
  // Whether no match is open or due.
  bool is_idle(const data::RunIndex& index, const Plan& plan) const;

  std::vector<MatchStatus> newest(int count) const;
  // Whether the open match is a gate's.
  bool is_gating() const;

 private:
  struct Match {
    std::int64_t id;
    rating::LadderMatch::Side net, opponent;
    int panels, panel_games;
    double opened;
    std::string state;
  };

  std::vector<Match> select(const char* clause) const;
  // The newest, if it is open.
  std::optional<Match> open_match() const;
  int games_left_for_strangers(const Match& match) const;
  // A negative `panel` stands for all of them.
  match::GameTally tally(std::int64_t match, int panel = -1) const;
  std::optional<bool> verdict(const Match& match, int panel, rating::GateParams gate) const;
  // The match's final state, or an empty string while it goes on.
  std::string conclusion(const Match& match, const data::RunIndex& index, const Plan& plan,
                         const HostSettings& settings) const;
  data::RatingMatch result_of(const Match& match, int visits) const;
  std::optional<rating::LadderMatch> due_match(const data::RunIndex& index, const Plan& plan) const;
  void open(const rating::LadderMatch& match) const;
  void set_champion(const data::NetEntry& net) const;

  const Ledger& ledger_;
};

}  // namespace kiai::hosting
