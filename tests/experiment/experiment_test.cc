#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/io/sha256.h"
#include "experiment/report.h"
#include "experiment/training.h"
#include "support/foreign_nets.h"
#include "train/checkpoint/resume.h"

namespace kiai::experiment {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

ExperimentPlan sample_plan() {
  return ExperimentPlan::read(KIAI_SOURCE_DIR "/tests/samples/experiment-v1.toml");
}

// Gives the trial the sample's result, under its own settings.
void pretend_trained(Trial& trial) {
  auto record =
      nlohmann::json::parse(read_file(KIAI_SOURCE_DIR "/tests/samples/trial-v1.json", 999));
  record["settings"] = trial.request().chosen();
  trial.begin(2);
  write_file_atomically(trial.record_path(), record.dump());
}

// Each trial has the rating given for it, and each anchor 0.
ExperimentResults results_with(const ExperimentPlan& plan, std::vector<double> elo) {
  const ScratchDirectory directory;
  for (Trial& trial : open_trials(directory.path(), plan)) pretend_trained(trial);
  elo.insert(elo.begin(), plan.anchors.size(), 0);
  std::vector<match::Pairing> pairings;
  for (int first = 0; first < std::ssize(elo); ++first) {
    for (int second = 0; second < first; ++second) {
      const auto wins =
          static_cast<int>(std::lround(1e5 * match::expected_score(elo[first] - elo[second])));
      pairings.push_back({first, second, {wins, 100'000 - wins}});
    }
  }
  return ExperimentResults::of(plan, open_trials(directory.path(), plan), pairings);
}

TEST(ExperimentPlan, Version1StillOpensWithItsVariantsInOrder) {
  const ExperimentPlan plan = sample_plan();
  EXPECT_EQ(plan.variants.at(0).name, "plain");
  EXPECT_EQ(plan.variants.at(1).request_for(2).chosen(),
            (Settings{{"minutes", "0.5"}, {"seed", "2"}, {"size", "5x5"}, {"weight-decay", "0"}}));
  EXPECT_EQ(plan.rating.size, (go::BoardSize{5, 5}));
  EXPECT_THAT(plan.anchors, ElementsAre("builtin"));
  EXPECT_TRUE(plan.is_timed());
}

TEST(ExperimentPlan, StepsAloneLeaveTheClockOut) {
  const ExperimentPlan plan = ExperimentPlan::parse("base.steps = 100\n[variants.a]");
  EXPECT_FALSE(plan.is_timed());
  EXPECT_GT(plan.base.recipe().minutes, 1e6);
}

TEST(ExperimentPlan, OnlyTheBasesTeacherChoosesTheBoardAndTheKomi) {
  const ScratchDirectory scratch;
  const Path file = scratch.path() / "leela.txt";
  write_file_atomically(file, test::leela_net_file({.side = 7}));
  const std::string teacher = "teacher = '" + file.string() + "'\n";
  const ExperimentPlan plan =
      ExperimentPlan::parse("[base]\n" + teacher + "[variants.a]\n[variants.b]\nteacher = 'none'");
  EXPECT_EQ(plan.rating.size, (go::BoardSize{7, 7}));
  EXPECT_EQ(plan.rating.rules.komi, 7.5F);
  for (const Variant& variant : plan.variants) {
    EXPECT_EQ(variant.request.chosen().at("size"), "7x7");
  }
  EXPECT_THAT([&] { ExperimentPlan::parse("[variants.a]\n" + teacher); },
              ThrowsMessage<UsageError>(HasSubstr("variant 'a', the teacher plays only on 7x7")));
}

TEST(ExperimentPlan, ALearnerIgnoresWhatTheBaseSaysOfKiaisNetAndOptimiser) {
  const ExperimentPlan plan = ExperimentPlan::parse(
      "[base]\nminutes = 1\nblocks = 2\nlearning-rate = 0.5\n[variants.a]\nlearner = 'x'\n"
      "[variants.b]\nlearner = 'y'\nlearning-rate = 0.25");
  EXPECT_EQ(plan.variants.at(0).request.chosen(), (Settings{{"minutes", "1"}}));
  EXPECT_EQ(plan.variants.at(1).request.recipe().optimizer.learning_rate, 0.25);
}

TEST(ExperimentPlan, MistakesAreNamed) {
  const std::map<std::string, std::string> complaints{
      {"[variants.a]\nminutes = 9", "line 2: variants must cost the same"},
      {"[variants.a]\nbatsh = 9", "line 2: there is no option 'batsh'; did you mean 'batch'?"},
      {"[variants.a]\nbatch = -1", "line 2: batch cannot be"},
      {"[variants.rate-0.1]", "quote a name with dots"},
      {"[variants.\"a\\nb\"]", "on one line"},
      {"[base]\nseed = 1", "list the seeds"},
      {"[base]\nlearner = 'a'", "each variant its own learner"},
      {"[variants.a]\nlearner = ''", "line 2: the command is empty"},
      {"[variants.a]\nlearner = 'a'\nblocks = 2", "blocks is for kiai's own net"},
      {"seeds = [1, 1]", "different whole numbers"},
      {"seeds = []\n[variants.a]", "0 runs"},
      {"[variant.a]", "there is no 'variant'"},
      {"version = 2", "upgrade"},
      {"", "no variant"}};
  for (const auto& entry : complaints) {
    EXPECT_THAT([&] { ExperimentPlan::parse(entry.first); },
                ThrowsMessage<UsageError>(HasSubstr(entry.second)));
  }
}

TEST(Trial, NamesStayInsideTheDirectoryAndApart) {
  const ExperimentPlan plan = ExperimentPlan::parse("[variants.'../A']\n[variants.'../a']");
  const std::vector<Trial> trials = open_trials("out", plan);
  EXPECT_THAT(trials[0].run_path().string(),
              testing::MatchesRegex("out/variants/a-[0-9a-f]{8}/seed-1"));
  EXPECT_NE(trials[0].run_path(), trials[1].run_path());
}

TEST(Trial, Version1StillOpensAndHoldsItsSettingsAndJobs) {
  const ScratchDirectory directory;
  ExperimentPlan plan = sample_plan();
  const Path record = Trial(directory.path(), plan, 0, 1).record_path();
  make_directory(record.parent_path());
  std::filesystem::copy(KIAI_SOURCE_DIR "/tests/samples/trial-v1.json", record);

  plan.seeds.push_back(3);
  plan.variants[1].request.set("batch", "64");
  const std::vector<Trial> trials = open_trials(directory.path(), plan);
  EXPECT_EQ(trials.at(0).result().value().steps, 120);
  EXPECT_EQ(choose_jobs(plan, trials, std::nullopt), 2);
  EXPECT_THROW(choose_jobs(plan, trials, 1), UsageError);

  plan.variants[0].request.set("batch", "64");
  EXPECT_THAT([&] { open_trials(directory.path(), plan); },
              ThrowsMessage<UsageError>(HasSubstr("the default batch, and the file now asks for")));
}

TEST(Trial, GoesOnWithASettingThatHasBeenRemoved) {
  const ScratchDirectory directory;
  const ExperimentPlan plan = ExperimentPlan::parse("[variants.a]\nuncertainty = true");
  Trial trial(directory.path(), plan, 0, 1);
  pretend_trained(trial);
  auto record = nlohmann::json::parse(read_file(trial.record_path(), 999));
  record["settings"]["uncertainty"] = "true";
  write_file_atomically(trial.record_path(), record.dump());
  EXPECT_TRUE(Trial(directory.path(), plan, 0, 1).result());
}

TEST(Trial, LaterSeedsGetTheRecipeAndGatesThatTheFirstReleaseBeganWith) {
  const ScratchDirectory directory;
  const ExperimentPlan plan = ExperimentPlan::parse(
      "seeds = [1, 2]\n[variants.a]\nsqueeze-excitation = true\nnested-bottlenecks = true\n"
      "[variants.b]\nsqueeze-excitation = true\n[variants.c]");
  for (const int variant : {0, 2}) {
    Trial trial(directory.path(), plan, variant, 1);
    pretend_trained(trial);
  }
  for (int launch = 0; launch < 2; ++launch) {
    std::vector<std::string_view> kinds;
    for (Trial& trial : open_trials(directory.path(), plan)) {
      kinds.push_back(trial.request().recipe().shape.kind_of_block(0).name);
      EXPECT_FALSE(trial.request().recipe().follows_plan());
      trial.begin(1);
    }
    EXPECT_THAT(kinds, ElementsAre("nested-hard-se", "residual-se", "residual", "nested-hard-se",
                                   "residual-se", "residual"));
  }
}

std::vector<std::string> first_nets_of(const Path& directory, const ExperimentPlan& plan) {
  std::vector<std::string> nets;
  for (Trial& trial : open_trials(directory, plan)) {
    nets.push_back(trial.request().recipe().first_net);
    trial.begin(2);
    make_directory(trial.run_path());
    write_file_atomically(trial.run_path() / data::RunDirectory::kCheckpointName, "");
  }
  return nets;
}

TEST(Trial, LaterRunsStartFromTheBuiltInNetOfTheFirstRelease) {
  const ScratchDirectory directory;
  ExperimentPlan plan = ExperimentPlan::parse(
      "seeds = [1, 2]\n[base]\nfrom = 'builtin'\n[variants.a]\n[variants.b]\nsize = 7");
  Trial first(directory.path(), plan, 0, 1);
  pretend_trained(first);
  for (int launch = 0; launch < 2; ++launch) {
    EXPECT_THAT(first_nets_of(directory.path(), plan),
                ElementsAre("builtin", "builtin:all", "builtin:9x9", "builtin:all"));
  }
  plan.seeds = {2};
  EXPECT_THAT(first_nets_of(directory.path(), plan), ElementsAre("builtin:9x9", "builtin:all"));

  plan.seeds = {3};
  EXPECT_THAT(first_nets_of(directory.path(), plan), ElementsAre("builtin", "builtin"));
  plan.seeds = {1, 3};
  EXPECT_THAT([&] { open_trials(directory.path(), plan); },
              ThrowsMessage<UsageError>(HasSubstr("'a, seed 3' began from today's builtin")));
}

TEST(Trial, RecordsTheDefaultsThatItsTeacherGives) {
  const ScratchDirectory directory;
  Trial trial(directory.path(), ExperimentPlan::parse("[variants.a]\nteacher = 'builtin'"), 0, 1);
  trial.begin(1);
  const auto record = nlohmann::json::parse(read_file(trial.record_path(), 99'999));
  EXPECT_EQ(record.at("defaults").at("extended-net"), "true");
  EXPECT_EQ(record.at("defaults").at("memory"), "sliding");
}

TEST(ExperimentPlan, FindsTheRatingGamesOfTheFirstRelease) {
  EXPECT_EQ(to_hex(sha256(sample_plan().rating.identity())),
            "8405036069b670eebdf728b00658f858fe310d2c5ce46d5bd3954fe3a97c0fee");
}

TEST(ExperimentPlan, RatesUnderTheRulesOfTheBaseAndKeepsThoseGamesApart) {
  const auto rating_of = [](const std::string& tables) {
    return ExperimentPlan::parse("[variants.a]\n" + tables).rating;
  };
  const RatingSettings japanese = rating_of("[base]\nrules = 'japanese'");
  EXPECT_EQ(japanese.rules, go::named_rules("japanese"));
  EXPECT_EQ(rating_of("[rating]\nrules = 'japanese'").identity(), japanese.identity());
  EXPECT_NE(rating_of("[base]\nko = 'simple'\nkomi = 6.5").identity(), japanese.identity());
}

TEST(Trial, NothingMoreIsTrainedAfterADefaultHasChanged) {
  const ScratchDirectory directory;
  ExperimentPlan plan = ExperimentPlan::parse("seeds = [1, 2]\n[variants.a]");
  const auto open = [&] { return open_trials(directory.path(), plan); };
  Trial trial = open().front();
  trial.begin(1);
  auto begun = nlohmann::json::parse(read_file(trial.record_path(), 99'999));
  begun["result"] = {{"net_sha256", ""}, {"seconds", 1}, {"games", 1}, {"steps", 1}};
  const auto pretend_default = [&](const std::string& name) {
    nlohmann::json record = begun;
    record["defaults"][name] = "7";
    write_file_atomically(trial.record_path(), record.dump());
  };
  for (const char* name : {"threads", "gpus", "disk-mb", "rating-games"}) {
    pretend_default(name);
    EXPECT_NO_THROW(open());
  }
  for (const std::string name : {"weight-decay", "learning-rate"}) {
    EXPECT_TRUE(begun.at("defaults").contains(name));
    pretend_default(name);
    EXPECT_THAT(open, ThrowsMessage<UsageError>(HasSubstr("the default " + name + " = 7")));
  }
  plan.seeds = {1};
  EXPECT_TRUE(open().front().result());
}

TEST(Trial, ARunKilledAfterItsLastStepIsNotTrainedAgain) {
  for (const double seconds : {29, 31}) {
    const ScratchDirectory directory;
    Trial trial(directory.path(), sample_plan(), 0, 1);
    trial.begin(1);
    train::Recipe recipe = trial.request().resolve({});
    train::Checkpoint checkpoint = train::first_checkpoint(recipe, trial.request());
    checkpoint.run.seconds = seconds;
    train::export_net(checkpoint);
    {
      data::RunDirectory run(trial.run_path());
      train::commit(run, checkpoint);
    }
    EXPECT_EQ(trial.collect(), seconds > 30);
    EXPECT_EQ(Trial(directory.path(), sample_plan(), 0, 1).result(), trial.result());
  }
}

TEST(ExperimentResults, AGainMustExceedTheSpreadBetweenSeeds) {
  const ExperimentPlan plan = ExperimentPlan::parse(
      "rating.anchors = ['builtin']\n[variants.base]\n[variants.steady]\n[variants.wild]\n"
      "[variants.bad]");
  const ExperimentResults results =
      results_with(plan, {90, 190, 50, -10, 100, 200, 200, 0, 110, 210, 350, 10});
  const std::string table = experiment_table(results);
  EXPECT_THAT(table, HasSubstr("| +100 ± 23 | stronger | +200 ± 25 | +190, +200, +210 |"));
  EXPECT_EQ(results.rows[2].finding, Finding::kNoDifference);
  EXPECT_THAT(table, HasSubstr("no measurable difference"));
  EXPECT_EQ(results.rows[3].finding, Finding::kWeaker);
}

TEST(ExperimentResults, OneSeedSettlesNothing) {
  const ExperimentPlan plan = ExperimentPlan::parse("seeds = [1]\n[variants.a]\n[variants.b]");
  EXPECT_EQ(results_with(plan, {0, 300}).rows[1].finding, Finding::kTooFewSeeds);
}

TEST(ExperimentResults, EachVariantHasARowUnderItsOwnName) {
  std::vector<std::string> names{"komi +5", "komi -5", "komi  5", "komi 5", "Komi 5"};
  while (names.size() < 13) names.push_back(std::string(90, 'W') + std::to_string(names.size()));
  std::string file = "seeds = [1]\n";
  for (const std::string& name : names) file += "[variants.'" + name + "']\n";
  const ExperimentResults results =
      results_with(ExperimentPlan::parse(file), std::vector<double>(names.size()));
  const std::string chart = experiment_chart(results);
  for (const std::string& name : names) {
    EXPECT_THAT(experiment_table(results), HasSubstr("\n| " + name + " |"));
    EXPECT_THAT(chart, HasSubstr(">" + name + "</text>"));
  }
  EXPECT_THAT(chart, HasSubstr("xml:space=\"preserve\""));
  // Names end at that x, and a W of 13 pixels is nearly 13 wide.
  const std::size_t label = chart.rfind("<text x='", chart.find(names.back()));
  EXPECT_GT(std::stod(chart.substr(chart.find('\'', label) + 1)), 90 * 12.9);
}

TEST(ExperimentResults, NamesStayText) {
  const ExperimentResults results =
      results_with(ExperimentPlan::parse("[variants.'<b>|*é*&\"{}']"), {0, 0, 0});
  EXPECT_THAT(experiment_table(results), HasSubstr(R"(| \<b\>\|\*é\*\&"{} |)"));
  EXPECT_THAT(experiment_chart(results), HasSubstr(">&lt;b&gt;|*é*&amp;&quot;{}</text>"));
  EXPECT_THAT(experiment_chart(results), Not(HasSubstr("nan")));
  EXPECT_EQ(nlohmann::json::parse(experiment_json(results))["variants"][0]["name"], "<b>|*é*&\"{}");
}

}  // namespace
}  // namespace kiai::experiment
