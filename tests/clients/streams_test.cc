// Standard streams that are closed or full, and names that promise a format.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/text/text.h"
#include "support/program.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

// `script` runs kiai as "$@".
Exit run_in_shell(const std::string& script, const Words& arguments,
                  const std::string& input = "") {
  return Process(Words{"bash", "-o", "pipefail", "-c", script, "bash", "timeout", "60"} +
                     kiai(arguments),
                 input)
      .wait();
}

Words quick_match() {
  return {"match",   "random:1x8", "random:1x8", "--size", "3",         "--visits", "1",
          "--games", "2",          "--threads",  "1",      "--backend", "cpu"};
}

TEST(Streams, NoMessageGoesToAFileThatWasOpenedInAClosedStreamsPlace) {
  for (const auto& [closing, status] : {std::pair{"2>&-", 0}, {">&-", 1}, {"<&- >&- 2>&-", 1}}) {
    const ScratchDirectory scratch;
    const Path results = scratch.path() / "results.jsonl";
    const Words match = quick_match() + Words{"--results", results};
    EXPECT_EQ(run_in_shell(std::string(R"("$@" )") + closing, match).status, status) << closing;
    EXPECT_EQ(std::ranges::count(content_of(results), '\n'), 3) << closing;
    EXPECT_THAT(run(match).err, HasSubstr("holds 2 of 2 games")) << closing;
  }
}

TEST(Streams, AResultThatCannotBeWrittenIsAFailure) {
  const ScratchDirectory scratch;
  const Path game = scratch.path() / "game.sgf";
  write_file_atomically(game, "(;SZ[5]KM[7];B[cc];W[bb])");
  const Words small_net{"--net", "random:1x8", "--backend", "cpu"};
  for (const Words& command :
       {Words{"--help"}, Words{"--version"}, Words{"reference"}, Words{"net", "info", "random:1x8"},
        quick_match(), Words{"gtp"} + small_net,
        Words{"review", game, "--json", "--visits", "2"} + small_net}) {
    for (const char* script : {R"("$@" >/dev/full)", R"("$@" >&-)"}) {
      const Exit exit = run_in_shell(script, command, "name\n");
      EXPECT_EQ(exit.status, 1) << command[0] << ' ' << script;
      EXPECT_THAT(exit.err, HasSubstr("cannot write")) << command[0] << ' ' << script;
    }
  }
}

// The input stays open, except in the last case, and the search would take days.
TEST(Streams, AnalysisEndsOnceNobodyGetsItsReplies) {
  const ScratchDirectory scratch;
  const std::string pipe = scratch.path() / "input";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  const Descriptor input(pipe, Access::kUpdate);
  const std::string query =
      R"({"id":"a","moves":[],"rules":"chinese","komi":7,"boardXSize":9,"boardYSize":9,)"
      R"("maxVisits":1000000000)";
  const Words analysis{"analysis", "--net", "random:1x8", "--backend", "cpu", "--threads", "1"};
  const std::string from_pipe = R"("$@" <)" + shell_quote(pipe);
  for (const auto& [script, more] :
       {std::pair{from_pipe + " >&-", ""},
        {from_pipe + " | true", ""},
        {from_pipe + " >/dev/full", R"(,"reportDuringSearchEvery":0.01)"},
        {R"("$@" | true)", ""}}) {
    const std::string line = query + more + "}\n";
    ASSERT_TRUE(input.write_all(line));
    const Exit exit = run_in_shell(script, analysis, line);
    EXPECT_EQ(exit.status, 1) << script;
    EXPECT_THAT(exit.err, HasSubstr("no longer reads replies")) << script;
  }
}

TEST(FileEndings, ANetIsNotWrittenUnderAnotherFormatsName) {
  const ScratchDirectory scratch;
  for (const auto& [name, format] : {std::pair{"b.pt", "auto"},
                                     {"b.PTH", "auto"},
                                     {"b.bin.gz", "auto"},
                                     {"b.txt.gz", "leela-zero"},
                                     {"b.onnx", "kiai"},
                                     {"b.safetensors", "onnx"}}) {
    const Exit exit =
        run({"net", "convert", "random:1x8", scratch.path() / name, "--format", format});
    EXPECT_EQ(exit.status, 2) << name;
    EXPECT_THAT(exit.err, testing::AllOf(HasSubstr("NAME.safetensors"), HasSubstr("NAME.onnx")));
  }
  EXPECT_THAT(run({"net", "convert", "random:1x8", scratch.path() / "b.txt"}).err,
              HasSubstr("--architecture leela-zero"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  for (const char* name : {"b", "b.v2", "b.pt.safetensors"}) {
    EXPECT_EQ(run({"net", "convert", "random:1x8", scratch.path() / name}).status, 0) << name;
  }
}

TEST(FileEndings, NorIsAnyOtherFile) {
  const ScratchDirectory scratch;
  const Words gtp{"gtp", "--net", "random:1x8", "--backend", "cpu"};
  EXPECT_EQ(run(quick_match() + Words{"--results", scratch.path() / "a.csv"}).status, 2);
  EXPECT_EQ(run({"genconfig", "--output", scratch.path() / "a.yaml"}).status, 2);
  EXPECT_EQ(run(gtp + Words{"--visit-log", scratch.path() / "a.json"}).status, 2);
  EXPECT_THAT(run(gtp, "printsgf " + (scratch.path() / "a.png").string() + "\n").out,
              testing::StartsWith("? "));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(NamedFiles, AMatchDoesNotGoOnAfterAnEnginesNetHasChanged) {
  const ScratchDirectory scratch;
  const Path net = scratch.path() / "net.safetensors";
  const Path log = scratch.path() / "visits";
  ASSERT_EQ(run({"net", "convert", "random:1x8", net}).status, 0);
  write_file_atomically(log, "");
  for (const std::string& player :
       {net.string(),
        "gtp:" + shell_quote(kiai({})[0]) + " gtp --backend cpu --visits 2 --threads 1 --net=" +
            shell_quote(net.string()) + " --visit-log " + shell_quote(log.string())}) {
    const ScratchDirectory results;
    Words match = quick_match() + Words{"--results", results.path() / "results.jsonl"};
    match[1] = player;
    ASSERT_EQ(run({"net", "convert", "random:1x8", net, "--force"}).status, 0);
    ASSERT_EQ(run(match).status, 0);
    EXPECT_EQ(run(match).status, 0);
    ASSERT_EQ(run({"net", "convert", "random:2x8", net, "--force"}).status, 0);
    const Exit refused = run(match);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(net.string() + " has changed"));
  }
}

}  // namespace
}  // namespace kiai::test
