// A hosted run's workers, as its trainer sees them: it writes its plan to the ledger, and follows
// the chunks that the coordinator commits.
#pragma once

#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "hosting/coordinator/ledger.h"
#include "train/players/players.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

class Volunteers final : public Players {
 public:
  Volunteers(data::RunDirectory& directory, const Recipe& recipe, const Checkpoint& start);
  ~Volunteers() override { game_rows_.close(); }

  bool supplies_backlog() const override { return true; }
  void start(const RunState& run, double progress) override;
  std::optional<GameRows> next(Seconds timeout, double progress) override;
  void stop() override;
  void adopt(const Checkpoint& published, double progress) override;
  void report(RunState& run) override;
  std::string comparison() const override { return comparison_; }
  bool needs_restart() const override { return needs_restart_; }
  void finish() override;

 private:
  void follow(std::int64_t game, const std::stop_token& stop);
  void publish_plan(const RunState& run, double progress) const;
  bool has_raters() const;

  data::RunDirectory& directory_;
  const Recipe& recipe_;
  const data::RunIndex index_;
  const hosting::Ledger ledger_;
  const std::int64_t purges_;
  bool needs_restart_ = false;
  std::string comparison_;
  Stopwatch since_report_;

  Channel<GameRows> game_rows_{1};
  ThreadGroup follower_;
};

// For a run that was hosted and goes on locally: brings into its ratings the workers' matches that
// an index of version 2 did not store. Does nothing for any other run.
void import_hosted_matches(const Path& run);

// Throws UsageError if workers cannot be given that recipe.
hosting::Plan plan_for(const Recipe& recipe, std::int64_t rows, double progress);

}  // namespace kiai::train
