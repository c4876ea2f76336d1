// Self-play, gating and rating on the trainer's own machine.
#pragma once

#include "train/players/game_supply.h"
#include "train/players/players.h"
#include "train/players/rater.h"

namespace kiai::train {

class LocalPlayers final : public Players {
 public:
  // `teacher` may be null.
  LocalPlayers(data::RunDirectory& directory, backend::Backend& backend,
               backend::Backend& rating_backend, const Recipe& recipe, const Checkpoint& start,
               selfplay::Teacher* teacher, NetLoader load);

  void start(const RunState& run, double progress) override;
  std::optional<GameRows> next(Seconds timeout, double progress) override;
  void stop() override;
  void adopt(const Checkpoint& published, double progress) override;
  void report(RunState& run) override;
  std::string comparison() const override { return rater_.standing().comparison; }
  void finish() override { rater_.finish(); }

 private:
  struct LoadedNet {
    std::int64_t number = 0;
    backend::Model model;
    Digest digest{};
  };

  bool is_gated() const { return recipe_.gate.rule != rating::GateParams::Rule::kNone; }
  LoadedNet load(std::int64_t number, const std::string& net_file) const;
  // Nothing if the run no longer has it.
  std::optional<LoadedNet> load_stored(std::int64_t number) const;
  LoadedNet first_champion(const Checkpoint& start) const;
  selfplay::SelfPlayer player(double progress) const;

  data::RunDirectory& directory_;
  backend::Backend& backend_;
  const NetLoader load_;
  const Recipe& recipe_;
  selfplay::Teacher* const teacher_;
  const std::int64_t earlier_evaluations_;
  LoadedNet champion_;  // The net that self-play has.

  Rater rater_;
  std::optional<GameSupply> supply_;
};

}  // namespace kiai::train
