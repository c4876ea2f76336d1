#include "train/players/repeatable_players.h"

#include <utility>

#include "train/players/repeatable_round.h"

namespace kiai::train {

RepeatablePlayers::RepeatablePlayers(data::RunDirectory& directory, backend::Backend& backend,
                                     const Recipe& recipe, const Checkpoint& start,
                                     selfplay::Teacher* teacher)
    : directory_(directory),
      backend_(backend),
      recipe_(recipe),
      teacher_(teacher),
      index_(directory.path(), /*create=*/false),
      evaluations_(start.run.evaluations),
      rater_(directory.path(), backend, recipe, start.run, start.run.net_number) {
  load(start);
}

std::optional<GameRows> RepeatablePlayers::next(Seconds timeout, double progress) {
  if (round_.valid() && round_.wait_for(timeout) != std::future_status::ready) return std::nullopt;
  finish_round();
  const std::vector<data::ChunkEntry> stored = index_.chunks_from(next_game_, 2);
  if (stored.size() < 2) begin_round(progress);
  if (stored.empty()) return std::nullopt;

  std::optional<GameRows> taken;
  const data::ChunkEntry& entry = stored.front();
  recipe_.expander().expand(directory_.read_chunk(entry),
                            {next_game_, entry.first_game + entry.games}, [&](GameRows piece) {
                              next_game_ = piece.games_after;
                              taken = std::move(piece);
                              return false;
                            });
  return taken;
}

void RepeatablePlayers::adopt(const Checkpoint& published, double progress) {
  load(published);
  rater_.wake(published.run, progress);
}

void RepeatablePlayers::report(RunState& run) {
  run.rating = rater_.standing().rating;
  run.champion = run.net_number;
  run.evaluations = evaluations_;
}

void RepeatablePlayers::load(const Checkpoint& checkpoint) {
  player_.net = load_op_list(backend_, checkpoint.net_file).net;
  player_.digest = sha256(checkpoint.net_file);
  player_.codec = recipe_.codec();
}

void RepeatablePlayers::begin_round(double progress) {
  player_.simulations = recipe_.simulations_at(progress);
  const std::uint64_t seed = derive_seed(recipe_.seed, directory_.totals().games);
  const RepeatableRound round{recipe_, backend_, player_, teacher_, seed, evaluations_};
  round_ = std::async(std::launch::async, [this, round] {
    directory_.commit_games(round.play(abandon_.get_token()), recipe_.to_public_toml());
  });
}

void RepeatablePlayers::finish_round() {
  if (round_.valid()) round_.get();
}

}  // namespace kiai::train
