#include <gmock/gmock.h>

#include "hosting/validator/audit.h"
#include "hosting/validator/game_check.h"
#include "support/hosted_games.h"

namespace kiai::test {
namespace {

using namespace hosting;

using testing::HasSubstr;

class WorkersGames : public testing::Test {
 protected:
  void use(const Settings& settings) {
    selfplay::SelfPlayParams wanted{.size = {5, 5}};
    Options options;
    go::declare_board_size(options, wanted.size);
    wanted.declare(options);
    options.set(settings);
    wanted.suit(net.model.codec->traits());
    job.terms = hosted_plan(wanted).terms;
    params = params_of(job.terms);
  }

  void SetUp() override { use({}); }

  double share_that_agrees(const std::vector<data::GameRecord>& games, int audits = 60) {
    const ModelSource models = [&](const std::string& hash) {
      return hash == rival.model.name ? &rival.model : &net.model;
    };
    return 1 - static_cast<double>(failed_audits(games, job, models, audits, random)) / audits;
  }

  explicit WorkersGames(bool is_extended = false)
      : net(HostedNet::random(1, 0, is_extended)), rival(HostedNet::random(2, 0, is_extended)) {}

  HostedNet net;
  HostedNet rival;
  Job job{.id = 1, .worker = "ann", .seed = 1000, .games = 100};
  selfplay::SelfPlayParams params;
  Random random{1};
};

TEST_F(WorkersGames, HonestOnesPassUnderEveryMethod) {
  for (const Settings& settings : std::vector<Settings>{
           {},
           {{"root", "puct"},
            {"root-noise", "0.25"},
            {"forced-playouts", "2"},
            {"early-root-temperature", "1.3"}},
           {{"full-search-share", "0.5"}, {"surprise-weight", "0.5"}, {"pass-alive", "false"}},
           {{"resign-below", "0.45"}, {"false-resign-share", "1"}, {"fork-share", "0.5"}},
           {{"size", "7"}, {"handicap-share", "0.7"}}}) {
    use(settings);
    const std::vector<data::GameRecord> games = play_job(job, net, 4);
    for (const data::GameRecord& game : games)
      EXPECT_EQ(find_forgery(game, job, params), "") << job.terms.settings;
    EXPECT_EQ(share_that_agrees(games, 16), 1) << job.terms.settings;
  }
}

TEST_F(WorkersGames, EachKindOfForgeryIsNamed) {
  const data::GameRecord honest = play_job(job, net, 1).front();
  const auto searched = [](data::GameRecord& game) -> data::GameRecord::Turn& {
    return *std::ranges::find(game.turns, 1, &data::GameRecord::Turn::rows);
  };
  const std::vector<std::pair<const char*, std::function<void(data::GameRecord&)>>> forgeries{
      {"seed", [&](data::GameRecord& game) { game.seed = job.seed - 1; }},
      {"seed", [&](data::GameRecord& game) { game.seed = job.seed + job.games; }},
      {"komi", [](data::GameRecord& game) { game.rules.komi += 1; }},
      {"rules", [](data::GameRecord& game) { game.rules.suicide = !game.rules.suicide; }},
      {"board", [](data::GameRecord& game) { game.size = {6, 5}; }},
      {"handicap", [](data::GameRecord& game) { game.handicap = {0, 1}; }},
      {"illegal move", [](data::GameRecord& game) { game.turns[0].move = game.turns[1].move = 0; }},
      {"too long", [](data::GameRecord& game) { game.turns.resize(51); }},
      {"wrong result", [](data::GameRecord& game) { game.black_lead += 1; }},
      {"wrong result", [](data::GameRecord& game) { game.is_counted = false; }},
      {"wrong result", [](data::GameRecord& game) { game.turns.resize(3); }},
      {"policy",
       [&](data::GameRecord& game) {
         game.policies.insert(game.policies.begin() + 1, {game.policies[0].move, 0});
         ++searched(game).policy_size;
       }},
      {"rows", [](data::GameRecord& game) { game.nets.resize(1000, game.nets.back()); }},
      {"rows", [&](data::GameRecord& game) { searched(game).rows = 2; }},
      {"visits", [&](data::GameRecord& game) { searched(game).visits = 2; }},
      {"visits", [](data::GameRecord& game) { game.nets.clear(); }},
      {"policy", [](data::GameRecord& game) {
         for (auto& entry : game.policies) entry.root_probability /= 2;
       }}};
  for (const auto& [cause, forge] : forgeries) {
    data::GameRecord game = honest;
    forge(game);
    EXPECT_THAT(find_forgery(game, job, params), HasSubstr(cause));
  }
}

TEST_F(WorkersGames, AuditsForgiveRoundingButNotAFaultyNetOrFalseTargets) {
  EXPECT_GE(
      share_that_agrees(play_job(job, HostedNet::random(1, /*weight_error=*/1e-3F), 6, 0, &net)),
      0.9);
  EXPECT_LE(
      share_that_agrees(play_job(job, HostedNet::random(1, /*weight_error=*/1), 6, 0, &net), 20),
      0.8);

  std::vector<data::GameRecord> falsified = play_job(job, net, 6);
  for (data::GameRecord& game : falsified) {
    falsify_targets(game, 1, random);
    EXPECT_EQ(find_forgery(game, job, params), "");
  }
  EXPECT_LE(share_that_agrees(falsified, 20), 0.3);
}

// The targets and the values are true, but the moves are not the best ones.
TEST_F(WorkersGames, AuditsNoticeMovesThatTheSearchDidNotChoose) {
  use({{"sampling-share", "2"}, {"early-move-temperature", "10"}});
  const std::vector<data::GameRecord> games = play_job(job, net, 6);
  EXPECT_EQ(share_that_agrees(games, 20), 1);
  use({});
  EXPECT_LE(share_that_agrees(games, 20), 0.8);
}

TEST_F(WorkersGames, ASearchThatANewNetInterruptsCanStillBeRepeated) {
  selfplay::ResignThreshold threshold(params.resign);
  selfplay::SelfPlayGame game(params, {params.size, &threshold}, 1);
  const std::unique_ptr<backend::Batch> batch = net.model.make_batch(params.size, 3);
  std::vector<data::GameRecord> games;
  for (int cycle = 0; games.size() < 2; ++cycle) {
    const HostedNet& now = cycle / 7 % 2 == 0 ? net : rival;
    batch->clear();
    game.advance(*batch, {now.model.net, sha256(now.file), kHostedSimulations}, games);
    batch->submit(now.model.net);
    batch->wait();
  }
  EXPECT_GT(games[0].nets.size(), 4);
  EXPECT_EQ(share_that_agrees(games), 1);
}

TEST_F(WorkersGames, HonestRatingGamesPass) {
  job.games = 6;
  job.nets = {net.model.name, rival.model.name};
  const std::vector<data::GameRecord> games = play_rating_job(job, net, rival);
  for (const data::GameRecord& game : games) EXPECT_EQ(find_forgery(game, job, params), "");
  EXPECT_NE(games[0].turns, games[2].turns);
  EXPECT_EQ(share_that_agrees(games), 1);
}

// With trained nets, as two tiny random ones may answer alike. Eight samples gave 0.04 to 0.13.
TEST_F(WorkersGames, AuditsNoticeRatingGamesWithTheNetsSwapped) {
  net.model = rival.model = {};  // Before their back ends go.
  net = HostedNet::trained("9x9");
  rival = HostedNet::trained("all");
  job.games = 20;
  job.nets = {net.model.name, rival.model.name};
  EXPECT_LE(share_that_agrees(play_rating_job(job, rival, net), 200), 0.2);
}

class ExtendedNetsGames : public WorkersGames {
 protected:
  ExtendedNetsGames() : WorkersGames(/*is_extended=*/true) {}
};

TEST_F(ExtendedNetsGames, HonestOnesPassUnderAnyRules) {
  for (const Settings& settings : std::vector<Settings>{
           {{"rules", "japanese"}},
           {{"rules", "japanese"}, {"ko", "positional"}, {"komi", "7"}},
           {{"rules", "aga-button"}},
           {{"other-rules-share", "0.8"}},
           {{"other-rules-share", "0.8"}, {"fork-share", "0.5"}, {"fork-depth", "1"}},
           {{"other-rules-share", "0.8"}, {"size", "7"}, {"handicap-share", "0.7"}},
           {{"rules", "japanese"}, {"resign-below", "0.45"}, {"false-resign-share", "1"}}}) {
    use(settings);
    job.nets.clear();
    const std::vector<data::GameRecord> games = play_job(job, net, 6);
    for (const data::GameRecord& game : games)
      EXPECT_EQ(find_forgery(game, job, params), "") << job.terms.settings;
    EXPECT_EQ(share_that_agrees(games, 12), 1) << job.terms.settings;

    job.nets = {net.model.name, rival.model.name};
    Job short_job = job;
    short_job.games = 2;
    const std::vector<data::GameRecord> rated = play_rating_job(short_job, net, rival);
    for (const data::GameRecord& game : rated)
      EXPECT_EQ(find_forgery(game, job, params), "") << job.terms.settings;
    EXPECT_EQ(share_that_agrees(rated, 6), 1) << job.terms.settings;
  }
}

// Only searches that reach the end of the game show how they count it.
TEST_F(ExtendedNetsGames, AuditsCountAsTheWorkerDid) {
  use({{"rules", "stone-scoring"}, {"size", "3"}, {"komi", "0"}, {"decided-win-rate", "none"}});
  int endings = 0;
  for (const data::GameRecord& game : play_job(job, net, 60)) {
    go::Position position = game.start();
    for (const data::GameRecord::Turn& turn : game.turns) {
      if (turn.rows > 0 && position.pass_would_end_game()) {
        ++endings;
        const std::optional<mcts::SearchResult> result = play::repeat_search(
            net.model, position, params.end_rule(), params.search, turn.visits, game.seed);
        EXPECT_NEAR(result.value().value, turn.value / data::GameRecord::kValueScale, 1e-3);
      }
      position.play(turn.move);
    }
  }
  EXPECT_GT(endings, 5);
}

TEST_F(ExtendedNetsGames, AWorkerCannotChooseTheRulesOrTheCount) {
  use({{"other-rules-share", "1"}});
  const data::GameRecord honest = play_job(job, net, 1).front();
  const std::vector<std::function<void(data::GameRecord&)>> forgeries{
      [](data::GameRecord& game) { game.rules.friendly_pass = !game.rules.friendly_pass; },
      [](data::GameRecord& game) { game.is_counted_by_rules = false; }};
  for (const auto& forge : forgeries) {
    data::GameRecord game = honest;
    forge(game);
    EXPECT_THAT(find_forgery(game, job, params), HasSubstr("rules"));
  }
  data::GameRecord without_result = honest;
  without_result.is_counted = false;
  without_result.black_lead = 0;
  EXPECT_THAT(find_forgery(without_result, job, params), HasSubstr("wrong result"));
}

TEST_F(ExtendedNetsGames, ATripleKoHasNoResult) {
  use({{"rules", "japanese"}, {"size", "14x3"}});
  job.nets = {net.model.name, rival.model.name};
  const std::string_view stones =
      ".XO...XO...XO."
      "XO.O.X.XO.XO.O"
      ".XO...XO...XO.";
  data::GameRecord game{.size = params.size, .rules = params.rules, .seed = job.seed};
  const auto add = [&](std::size_t point) {
    game.add_turn(point < stones.size() ? static_cast<go::Move>(point) : go::kPass, 1, 0, 0);
  };
  for (std::size_t black = stones.find('X'), white = stones.find('O'); white < stones.size();
       black = stones.find('X', black + 1), white = stones.find('O', white + 1)) {
    add(black);
    add(white);
  }
  for (int round = 0; round < 2; ++round) {
    for (const int x : {2, 6, 12, 1, 7, 11}) add(params.size.point(x, 1));
  }
  game.is_counted_by_rules = true;
  EXPECT_THAT(find_forgery(game, job, params), HasSubstr("wrong result"));
  game.is_counted = false;
  EXPECT_EQ(find_forgery(game, job, params), "");
  game.black_lead = 1;
  EXPECT_THAT(find_forgery(game, job, params), HasSubstr("wrong result"));
}

TEST(Suspicion, CatchesOneFalseSearchInTwentyButNoHonestWorker) {
  Random random(1);
  EXPECT_EQ(share_caught(/*in_rating_games=*/false, 1, 8, random), 1);
  EXPECT_GT(share_caught(/*in_rating_games=*/false, 0.05, 500, random), 0.95);
  EXPECT_GT(share_caught(/*in_rating_games=*/true, 0.1, 500, random), 0.95);
  EXPECT_EQ(share_caught(/*in_rating_games=*/false, 0.005, 1000, random), 0);
  EXPECT_EQ(share_caught(/*in_rating_games=*/true, 0.015, 1000, random), 0);
}

}  // namespace
}  // namespace kiai::test
