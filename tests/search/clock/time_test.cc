#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/random.h"
#include "search/clock/time_fit.h"
#include "search/clock/time_manager.h"
#include "support/fake_backend.h"

namespace kiai::search {
namespace {

Clock clock_of(std::string_view control) { return Clock(parse_time_control(control)); }

TEST(TimeControl, ReadsAndWritesEachKind) {
  for (const char* text : {"none", "absolute 0.5", "byoyomi 600 30 5", "canadian 0 2.5 10",
                           "fischer 0 3", "fischer-capped 60 5 120 -1"}) {
    EXPECT_EQ(format_time_control(parse_time_control(text)), text);
  }
  EXPECT_EQ(parse_time_control(" ByoYomi 60 30 0\r"), parse_time_control("absolute 60"));
  EXPECT_EQ(TimeControl::from_gtp(60, 0, 0), parse_time_control("absolute 60"));
  EXPECT_EQ(TimeControl::from_gtp(60, 1, 0), TimeControl{});
  EXPECT_EQ(TimeControl::from_gtp(0, 0, 0), TimeControl{});
  for (const char* text : {"", "hourglass 60", "absolute", "absolute -1", "absolute nan",
                           "byoyomi 0 1 1.5", "fischer 1 2 3"}) {
    EXPECT_THROW(parse_time_control(text), UsageError) << text;
  }
}

TEST(Clock, ChargesMovesByItsKind) {
  struct Case {
    const char* control;
    std::vector<double> moves;
    std::optional<TimeLeft> left;  // Empty if the last move loses.
  };
  for (const auto& [control, moves, left] :
       std::vector<Case>{{"none", {1e9}, TimeLeft{}},
                         {"absolute 10", {4, 6}, {{0, 0}}},
                         {"absolute 10", {4, 7}, {}},
                         {"byoyomi 10 5 3", {12, 5}, {{5, 3}}},
                         {"byoyomi 10 5 3", {21}, {{5, 1}}},
                         {"byoyomi 10 5 3", {16, 11}, {}},
                         {"canadian 1 30 3", {7, 4}, {{20, 1}}},
                         {"canadian 1 30 3", {7, 4, 20}, {{30, 3}}},
                         {"canadian 0 30 3", {20, 11}, {}},
                         {"fischer 10 5", {1, 1}, {{18, 0}}},
                         {"fischer 10 5", {11}, {}},
                         {"fischer-capped 10 5 12 -1", {1, 1}, {{12, 0}}},
                         {"fischer-capped 10 5 -1 2", {3}, {}}}) {
    Clock clock = clock_of(control);
    bool in_time = true;
    for (const double seconds : moves) in_time = clock.spend(seconds);
    EXPECT_EQ(in_time ? std::optional(clock.left()) : std::nullopt, left) << control;
  }
}

TEST(Clock, SharesWhatTimeLeftReports) {
  struct Case {
    Clock clock;
    TimeLeft told;
    std::array<double, 3> free_usual_maximum;  // With 50 moves to go and 1 s of lag.
  };
  for (auto [clock, told, expected] :
       std::vector<Case>{{Clock(), {180, 0}, {0, 2, 6}},
                         {Clock(), {30, 10}, {0, 2, 6}},
                         {clock_of("none"), {0, 0}, {kForever, kForever, kForever}},
                         {clock_of("absolute 600"), {-1, 0}, {0, 0, 0}},
                         {clock_of("byoyomi 600 30 5"), {100, 0}, {0, 31, 93}},
                         {clock_of("byoyomi 600 30 5"), {30, 5}, {29, 29, 29}},
                         {clock_of("byoyomi 600 30 5"), {0, 0}, {29, 29, 29}},
                         {clock_of("canadian 0 5 1"), {5, 0}, {4, 4, 4}},
                         {clock_of("canadian 0 30 10"), {12, 2}, {0, 5, 7.5}},
                         {clock_of("fischer 600 11"), {100, 0}, {0, 12, 36}},
                         {clock_of("fischer 600 11"), {11, 0}, {0, 5.5, 5.5}},
                         {clock_of("canadian 0 1 1"), {1, 1}, {0.5, 0.5, 0.5}},
                         {clock_of("canadian 0 3 3"), {3, 3}, {0, 0.5, 1}},
                         {clock_of("byoyomi 25 1 3"), {25, 0}, {0, 1, 3}},
                         {clock_of("fischer 1 1"), {1, 0}, {0, 0.5, 0.5}},
                         {clock_of("fischer 200 0.25"), {160, 0}, {0, 2, 6}},
                         {clock_of("fischer-capped 180 0 -1 1"), {180, 0}, {0, 0.5, 0.5}},
                         {clock_of("fischer-capped 100 11 100 21"), {100, 0}, {10, 12, 20}}}) {
    clock.set_left(told.seconds, told.count);
    const auto [free, usual, maximum] = clock.allowance(50, 1);
    EXPECT_THAT((std::array{free, usual, maximum}),
                testing::Pointwise(testing::DoubleEq(), expected))
        << format_time_control(clock.control()) << " with " << told.seconds;
  }
}

// A search on a simulated clock, whose net takes about `step` seconds for each batch.
struct SimulatedSearch {
  static constexpr int kBatch = 8;
  static constexpr double kPoll = 0.005;

  // Returns the seconds taken, which include the batch that is in flight at the stop.
  double run(TimeKeeper& keeper, const Clock& clock, int moves_left = 40) {
    keeper.begin_move(clock, moves_left);
    const double deadline = keeper.deadline();
    RootSample sample{0, 0, {{"best", 0, 0.5F}, {"rival", 0, 0.5F}}};
    for (double now = 0;;) {
      now += step * (0.8 + 0.4 * random.uniform());
      // A poll may just miss the end of a batch.
      sample.seconds = std::max(now - kPoll * random.uniform(), sample.seconds);
      if (now >= deadline || keeper.should_stop(sample)) {
        keeper.note_overrun(now - std::min(sample.seconds, deadline));
        return now;
      }
      sample.playouts += kBatch;
      sample.moves[1].visits += rival_visits;
      sample.moves[0].visits += kBatch - rival_visits;
    }
  }

  double step = 0.01;
  int rival_visits = kBatch / 2;
  Random random{1};
};

// Predicts `ratio` times its mean for every search.
TimePredictor predictor_of_ratio(double ratio) { return {{}, 0.5 / ratio}; }

// Leaves about `pace` seconds a move over a game of `moves`.
TimeControl random_time_control(int kind, double pace, int moves, Random& random) {
  const double main_time = random.chance(0.5) ? 0 : pace * moves * random.uniform();
  const int count = 1 + random.below(10);
  switch (kind) {
    case 0:
      return {TimeControl::Kind::kAbsolute, pace * (moves + 30)};
    case 1:
      return {TimeControl::Kind::kByoYomi, main_time, pace, 1};
    case 2:
      return {TimeControl::Kind::kCanadian, main_time, pace * count, count};
    case 3:
      return {TimeControl::Kind::kFischer, main_time + pace, 0, 0, pace};
    default:
      return {TimeControl::Kind::kFischer, 2 * pace, 0, 0, pace, 3 * pace, 1.5 * pace};
  }
}

TEST(TimeKeeper, NeverLosesOnTimeAndUsesMostOfIt) {
  Random random(1);
  for (int game = 0; game < 500; ++game) {
    const double pace = 0.2 * std::pow(100, random.uniform());
    const int expected_moves = 15 + random.below(60);
    const int moves = expected_moves + random.below(30);
    const TimeSettings settings{.lag = 0.5 * pace * random.uniform(),
                                .policy = static_cast<TimePolicy>(game % 2)};
    TimeKeeper keeper(settings, predictor_of_ratio(1 + 9 * random.uniform()));
    SimulatedSearch search{.step = pace * (0.05 + 0.25 * random.uniform())};
    Clock clock(random_time_control(game % 5, pace, expected_moves, random));
    SCOPED_TRACE(fmt::format("game {}: {}", game, format_time_control(clock.control())));

    double thought = 0;
    for (int move = 0; move < moves; ++move) {
      const double seconds = search.run(keeper, clock, expected_moves - move);
      thought += seconds;
      ASSERT_TRUE(clock.spend(seconds + settings.lag * std::sqrt(random.uniform()))) << move;
    }
    EXPECT_GT(thought, 0.25 * (pace - settings.lag) * moves);
  }
}

TEST(TimeKeeper, LeavesTimeForWhatFollowsTheSearch) {
  const TimeSettings settings{.lag = 0.25};
  TimeKeeper keeper(settings, TimePredictor::built_in());
  keeper.hold_back(0.125);
  keeper.begin_move(clock_of("byoyomi 0 1 1"), 40);
  EXPECT_EQ(keeper.deadline(), 0.625);
}

TEST(TimeKeeper, SavesTimeOnlyWhereItIsKeptOrTheUserAllows) {
  struct Case {
    const char* control;  // Each allows 10 s a move.
    EarlyStop early_stop;
    TimePolicy policy;
    double predicted_ratio;
    int rival_visits;
    double seconds;
  };
  for (const Case& row : std::vector<Case>{
           {"byoyomi 0 10 3", EarlyStop::kWhenBanked, TimePolicy::kEven, 1, 0, 10},
           {"byoyomi 0 10 3", EarlyStop::kAlways, TimePolicy::kEven, 1, 0, 5},
           {"byoyomi 0 10 3", EarlyStop::kWhenBanked, TimePolicy::kPredictor, 0.5, 4, 10},
           {"byoyomi 0 10 3", EarlyStop::kWhenBanked, TimePolicy::kPredictor, 2, 4, 10},
           {"absolute 400", EarlyStop::kWhenBanked, TimePolicy::kEven, 1, 0, 5},
           {"absolute 400", EarlyStop::kWhenBanked, TimePolicy::kEven, 2, 4, 10},
           {"absolute 400", EarlyStop::kNever, TimePolicy::kEven, 1, 0, 10},
           {"absolute 400", EarlyStop::kWhenBanked, TimePolicy::kPredictor, 0.5, 4, 5},
           {"absolute 400", EarlyStop::kWhenBanked, TimePolicy::kPredictor, 2, 4, 20}}) {
    const TimeSettings settings{.lag = 0, .policy = row.policy, .early_stop = row.early_stop};
    TimeKeeper keeper(settings, predictor_of_ratio(row.predicted_ratio));
    SimulatedSearch search{.rival_visits = row.rival_visits};
    EXPECT_NEAR(search.run(keeper, clock_of(row.control)), row.seconds, 0.02 * row.seconds)
        << row.control;
  }
}

class TimedSearch : public testing::Test {
 protected:
  AnalysisReport search(const SearchLimits& limits, const Clock& clock = {},
                        const SearchWatcher& watcher = {}) {
    return TimeManager(settings).search_for_move(analysis, go::Position({9, 9}, {}), {}, limits,
                                                 clock, watcher);
  }

  test::FakeBackend backend;
  AnalysisPool pool{{&backend, test::fake_net(), net::native::codec(), {}}, {1, 4}};
  Analysis analysis{pool};
  TimeSettings settings;
};

TEST_F(TimedSearch, OnlyEvaluatesTheRootWithoutTime) {
  EXPECT_EQ(search({}, clock_of("absolute 0.1")).root.visits, 1);
}

TEST_F(TimedSearch, EndsByTheClockAlone) {
  settings.lag = 0;
  for (const TimePolicy policy : {TimePolicy::kEven, TimePolicy::kPredictor}) {
    settings.policy = policy;
    EXPECT_GE(search({}, clock_of("absolute 1")).root.visits, 1);
    EXPECT_TRUE(analysis.wait_for(0));
  }
}

TEST_F(TimedSearch, ReportsUntilItsWatcherStopsIt) {
  int reports = 0;
  search({}, {},
         {.interval = 0,
          .on_report = [&](const AnalysisReport& /*report*/) { ++reports; },
          .should_stop = [&] { return reports == 3; }});
  EXPECT_EQ(reports, 3);
}

TEST_F(TimedSearch, LogsEveryIntervalAndKeepsToItsLimits) {
  const ScratchDirectory scratch;
  settings.visit_log = scratch.path() / "visits.log";
  settings.visit_log_interval = 20;
  EXPECT_EQ(search({.playouts = 50}).playouts, 50);
  EXPECT_EQ(search({.visits = 90}).root.visits, 90);
  std::vector<std::int64_t> playouts;
  for (const SearchTrace& trace : read_visit_log(settings.visit_log)) {
    for (const RootSample& sample : trace) playouts.push_back(sample.playouts);
  }
  EXPECT_THAT(playouts, testing::ElementsAre(20, 40, 50, 20, 40));
}

TEST(VisitLog, ReadsWhatItWroteHoweverItIsSaved) {
  const ScratchDirectory scratch;
  const Path path = scratch.path() / "visits.log";
  const SearchTrace trace{{4, 0.5, {{"E5", 3, 0.75F}}}, {8, 1, {{"E5", 5, 0.5F}, {"pass", 2, 0}}}};
  VisitLog(path).add("first", trace);
  VisitLog(path).add("second", trace);
  EXPECT_THAT(read_visit_log(path), testing::ElementsAre(trace, trace));
  EXPECT_DOUBLE_EQ(visit_change(trace[0], trace[1]), 2.0 / 7);

  write_file_atomically(path,
                        "\xef\xbb\xbfkiai-visits 1\r\n\r\n4 .5 E5 3 .75\r\n8 1 E5 5 .5 pass 2 0");
  EXPECT_THAT(read_visit_log(path), testing::ElementsAre(trace));
  for (const auto& [text, cause] : {std::pair{"(;SZ[9])", "line 1: this is no visit log"},
                                    {"kiai-visits 2", "only version 1"},
                                    {"kiai-visits 1\n4 1 E5 3", "line 2: expected"},
                                    {"kiai-visits 1\n4 1 E5 3 7", "'7' is not"},
                                    {"kiai-visits 1\n4 1\n4 2", "must rise"}}) {
    write_file_atomically(path, text);
    EXPECT_THAT([&] { read_visit_log(path); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }
}

TEST(TimePredictor, SamplesOfVersion1OpenAndShowASettledAndAnOpenMove) {
  const std::vector<SearchTrace> searches =
      read_visit_log(KIAI_SOURCE_DIR "/tests/samples/visits-v1.log");
  for (const TimePredictor& predictor :
       {TimePredictor::built_in(),
        TimePredictor::read(KIAI_SOURCE_DIR "/tests/samples/time-predictor-v1.toml")}) {
    EXPECT_LT(predictor.change(time_features(searches.at(0)).value()), predictor.mean_change / 2);
    EXPECT_GT(predictor.change(time_features(searches.at(1)).value()), predictor.mean_change);
  }
}

TEST(TimeFit, LearnsThatSomeSearchesKeepChanging) {
  Random random(1);
  std::vector<SearchTrace> searches(200);
  for (SearchTrace& trace : searches) {
    const double drift = 0.12 * random.uniform();
    for (int step = 0; step < 4; ++step) {
      const int playouts = 100 << step;
      const auto rival = static_cast<int>(playouts * drift * (1 + step));
      trace.push_back({playouts, 0, {{"best", playouts - rival, 0.5F}, {"rival", rival, 0.5F}}});
    }
  }
  const TimeFit fit = fit_time_predictor(searches);
  EXPECT_EQ(fit.held_out_samples, 80);
  EXPECT_LT(fit.error, fit.constant_error / 5);
  EXPECT_THROW(fit_time_predictor(std::span(searches).first(5)), Error);

  const ScratchDirectory scratch;
  const Path path = scratch.path() / "predictor.toml";
  write_file_atomically(path, fit.predictor.to_toml());
  EXPECT_EQ(TimePredictor::read(path).weights, fit.predictor.weights);
  write_file_atomically(path, "version = 1\nmean-change = 0.1");
  EXPECT_THAT([&] { TimePredictor::read(path); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("lacks bias")));
}

}  // namespace
}  // namespace kiai::search
