// Self-play, gating and rating on the trainer's own machine.
#pragma once

#include "train/game_supply.h"
#include "train/gate.h"
#include "train/players.h"
#include "train/rater.h"

namespace kiai {

class LocalPlayers final : public Players {
 public:
  LocalPlayers(RunDirectory& directory, Backend& backend, const Recipe& recipe,
               const Checkpoint& start);

  void start(const RunState& run, double progress) override;
  std::optional<Intake> next(Seconds timeout, double progress) override;
  void stop() override;
  void adopt(const Checkpoint& published, double progress) override;
  void report(RunState& run) override;
  void finish() override;

 private:
  Contender contender_of(std::int64_t number, const std::string& net_file) const;
  Contender stored_champion(std::int64_t number) const;
  SelfPlayer player(double progress);
  void rate_if_due(const RunState& run);

  RunDirectory& directory_;
  Backend& backend_;
  const Recipe& recipe_;
  const std::int64_t earlier_evaluations_;
  double rated_at_seconds_;
  Contender newest_;
  std::int64_t playing_ = -1;  // The net that self-play has.

  Rater rater_;
  Gate gate_;
  std::optional<GameSupply> supply_;
};

}  // namespace kiai
