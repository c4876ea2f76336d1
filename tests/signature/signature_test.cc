// One number that sums up what searches, self-play and matches do with fixed seeds and a fake net.
// A change that is not meant to alter play must leave it alone. One that is meant to states the new
// number here, and says why in its commit.
#include <gmock/gmock.h>

#include "base/options/options.h"
#include "match/match.h"
#include "rating/games.h"
#include "search/pool/analysis.h"
#include "selfplay/game.h"
#include "support/fake_backend.h"
#include "support/hashed_answers.h"

namespace kiai::test {
namespace {

constexpr std::uint64_t kSignature = 5'205'402'309'747'189'888U;

// Only whole numbers go in, so that the last bit of a float cannot change it.
class Signature : public testing::Test {
 protected:
  void add(std::int64_t number) { signature = derive_seed(signature, number); }

  void add(const data::GameRecord& game) {
    add(std::lround(2 * game.black_lead));
    for (const data::GameRecord::Turn& turn : game.turns) {
      for (const int number : {+turn.move, +turn.visits, +turn.rows}) add(number);
    }
  }

  void add_self_play(const Settings& settings) {
    selfplay::SelfPlayParams params{.size = {7, 7}};
    Options options;
    params.declare(options);
    options.set(settings);
    const selfplay::SelfPlayer player{model.net, Digest{1}, 12};
    const auto batch = model.make_batch(params.size, 8);
    selfplay::ResignThreshold threshold(params.resign);
    selfplay::SelfPlayGame game(params, {params.size, &threshold}, 1);
    std::vector<data::GameRecord> finished;
    while (finished.size() < 4) {
      batch->clear();
      game.advance(*batch, player, finished);
      batch->submit(player.net);
      batch->wait();
    }
    for (const data::GameRecord& record : finished) add(record);
  }

  void add_rating_games() {
    const selfplay::SelfPlayParams params{.size = {7, 7}};
    const auto goes_on = [] { return true; };
    for (const data::GameRecord& game :
         rating::play_rating_games({params, 12}, {model, model}, 2, 4, goes_on)) {
      add(game);
    }
  }

  void add_match() {
    const match::NetPlayer player{.model = model, .visits = 12};
    const match::MatchConfig config{.size = {7, 7}, .games = 4, .seed = 3, .counts_exactly = true};
    match::play_match(player, player, config,
                      [&](const match::MatchGame& game, const match::GameTally& /*tally*/) {
                        add(static_cast<std::int64_t>(game.game.position().board().hash()));
                        add(game.game.position().move_count());
                        return true;
                      });
  }

  // Each search goes on from the tree of the last.
  void add_analyses() {
    search::AnalysisPool pool(model, {.threads = 1, .batch = 4});
    search::Analysis analysis(pool);
    go::Position position({9, 9}, {});
    for (int move = 0; move < 6; ++move) {
      analysis.start(position, {}, {.visits = 300});
      analysis.wait();
      const search::AnalysisReport report = analysis.report();
      for (const search::MoveReport& tried : report.moves) {
        add(tried.move);
        add(tried.edge_visits);
      }
      position.play(report.best_move);
    }
  }

  FakeBackend backend{answer_by_hash};
  const backend::Model model{&backend, fake_net(), net::native::codec()};
  std::uint64_t signature = 0;
};

TEST_F(Signature, IsUnchanged) {
  add_self_play({});
  add_self_play({{"root", "puct"},
                 {"root-noise", "0.25"},
                 {"forced-playouts", "2"},
                 {"full-search-share", "0.5"},
                 {"fast-simulations", "4"},
                 {"surprise-weight", "0.5"},
                 {"move-temperature", "0.2"},
                 {"move-temperature-half-life", "1"},
                 {"handicap-share", "0.3"},
                 {"fork-share", "0.3"}});
  add_rating_games();
  add_match();
  add_analyses();
  EXPECT_EQ(signature, kSignature);
}

}  // namespace
}  // namespace kiai::test
