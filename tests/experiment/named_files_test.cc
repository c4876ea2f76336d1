// An experiment never mixes results from before and after a change to a file that it names.
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/text/text.h"
#include "experiment/trial.h"
#include "match/results_file.h"

namespace kiai::experiment {
namespace {

auto is_refused_for(const Path& file) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(file.string() + " has changed"));
}

TEST(NamedFiles, ATrialIsRefusedAfterItsNetBookOrGamesHaveChanged) {
  for (const auto& [setting, changed] : {std::pair{"from", ""},
                                         {"book", "/a.sgf"},
                                         {"outside", "/a.zst"},
                                         {"outside", "/chunks/a.zst"}}) {
    const ScratchDirectory scratch;
    const Path named = scratch.path() / "named";
    const Path file = named.string() + changed;
    make_directory(file.parent_path());
    write_file_atomically(file, "before");
    const ExperimentPlan plan = ExperimentPlan::parse(
        "seeds = [1, 2]\n[variants.a]\n" + std::string(setting) + " = '" + named.string() + "'");
    const auto open = [&] { return open_trials(scratch.path() / "out", plan); };
    std::vector<Trial> trials = open();
    trials[0].begin(1);
    make_directory(trials[0].run_path());
    write_file_atomically(trials[0].run_path() / "checkpoint.safetensors", "");

    write_file_atomically(file, "after");
    EXPECT_THAT(open, is_refused_for(named));
    EXPECT_THAT([&] { trials[1].begin(1); }, is_refused_for(named));
    write_file_atomically(file, "before");
    EXPECT_NO_THROW(open());
  }
}

TEST(NamedFiles, ACommandDependsOnItsProgramAndItsFilesButNotItsLogs) {
  const ScratchDirectory scratch;
  const auto file = [&](const char* name) {
    write_file_atomically(scratch.path() / name, name);
    return (scratch.path() / name).string();
  };
  const auto word = [&](const char* name) { return shell_quote(file(name)); };
  EXPECT_THAT(match::digests_of_command("sh " + word("a script") + " --net=" + word("net") +
                                        " -w " + word("lr=1") + " --visits 5 -l " + word("x") +
                                        " logFile=" + word("y") + " " + word("z.log")),
              testing::UnorderedElementsAre(testing::Key("sh"), testing::Key(file("a script")),
                                            testing::Key(file("net")), testing::Key(file("lr=1"))));
}

TEST(NamedFiles, AFileWhoseNameIsNotUtf8IsCheckedToo) {
  const ScratchDirectory scratch;
  const auto resume = [&](const char* digest) {
    match::MatchFile(scratch.path() / "results").resume({{"A", "a"}}, {}, {{"n\xe9t", digest}});
  };
  resume("1");
  EXPECT_NO_THROW(resume("1"));
  EXPECT_THAT([&] { resume("2"); }, is_refused_for("n\xe9t"));
}

}  // namespace
}  // namespace kiai::experiment
