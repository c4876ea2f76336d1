#include "data/replay/replayed_game.h"

#include <gmock/gmock.h>

#include "data/sample_games.h"

namespace kiai::test {
namespace {

// Black's searches expect to win by 8, and White's to lose by 6. The game ends 3.5 ahead.
data::GameRecord game_with_scores() {
  data::GameRecord game = sample_game();
  for (std::size_t turn = 0; turn < game.turns.size(); ++turn) {
    game.scores.push_back(
        static_cast<std::int16_t>((turn % 2 == 0 ? 8 : -6) * data::GameRecord::kScoreScale));
  }
  return game;
}

std::optional<float> score_return_of(const data::GameRecord& game, int turn, float horizon) {
  go::Position end = game.start();
  for (const data::GameRecord::Turn& played : game.turns) end.play(played.move);
  return data::ReplayedGame(game, end, horizon).score_return(turn);
}

TEST(ScoreReturn, BlendsTheComingSearchesIntoTheFinalScore) {
  constexpr float kOneMove = 1.0F / 9;  // So each turn counts as much as all later ones.
  EXPECT_THAT(score_return_of(game_with_scores(), 6, kOneMove),
              testing::Optional(testing::FloatEq(5.75)));
  EXPECT_THAT(score_return_of(game_with_scores(), 5, kOneMove),
              testing::Optional(testing::FloatEq(-5.875)));
}

TEST(ScoreReturn, IsTheFinalScoreWithoutAHorizonOrSearches) {
  EXPECT_EQ(score_return_of(game_with_scores(), 1, 0), -3.5);
  EXPECT_EQ(score_return_of(sample_game(), 0, 0.3F), 3.5);
}

TEST(ScoreReturn, IsUnknownForAGameThatWasGivenUp) {
  data::GameRecord game = game_with_scores();
  game.is_counted = false;
  EXPECT_EQ(score_return_of(game, 0, 0.3F), std::nullopt);
}

TEST(ScoreReturn, ScoresOutlastAChunkAndAHugeOneIsCut) {
  data::GameRecord taught = labelled_game();
  taught.add_score(-1e9);
  EXPECT_EQ(taught.scores, (std::vector<std::int16_t>{0, 0, 0, 0, 0, 0, -32767}));
  const data::Chunk chunk{.games = {game_with_scores(), sample_game(), taught}};
  EXPECT_EQ(data::decode_chunk(data::encode_chunk(chunk)).games, chunk.games);
  std::string upload;
  EXPECT_THROW(data::append_record(upload, game_with_scores()), Error);
}

}  // namespace
}  // namespace kiai::test
