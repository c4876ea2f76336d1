// One self-play game at a time, as a machine that a worker drives along with many others.
#pragma once

#include <optional>

#include "data/game_record.h"
#include "net/native_codec.h"
#include "search/go_search.h"

namespace kiai {

class Options;

struct SelfPlayParams {
  BoardSize size;
  Rules rules;
  SearchParams search{.root = RootRule::kGumbel, .gumbel_temperature = 1.1F, .gumbel_noise = true};
  float komi_spread = 1;
  float opening_share = 0.04F;
  float sampling_share = 0.1F;
  int decided_simulations = 8;

  // All but the size.
  void declare(Options& options);
};

// The weights and the effort that games are played with. Both may change in mid-game.
struct SelfPlayer {
  NetHandle net;
  Digest digest{};
  int simulations = 16;
  std::shared_ptr<const Codec> codec = native::codec();  // The same for all players of a run.
};

class SelfPlayGame {
 public:
  // Plays game after game, each with a seed drawn from `seed`.
  SelfPlayGame(const SelfPlayParams& params, std::uint64_t seed);

  // Takes the results of the last batch, then plays on until it has put new leaves into `batch` or
  // the batch is full. Games that end are added to `finished`.
  void advance(Batch& batch, const SelfPlayer& player, std::vector<GameRecord>& finished);

 private:
  void start_game();
  float draw_komi();
  // False if the game is over.
  bool begin_turn(const SelfPlayer& player);
  void finish_turn();

  const SelfPlayParams& params_;
  Random seeds_;
  Random random_{0};
  GoSearch search_;
  SearchResult result_;
  GameRecord record_;
  bool is_searching_ = false;
  int visits_ = 0;
  bool is_recorded_ = false;
  int opening_turns_ = 0;
  int decided_turns_ = 0;  // In a row, with the same side far ahead.
  float black_value_ = 0;
};

}  // namespace kiai
