// The command line as a person meets it: help, slips, switches, and what earlier manuals show.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "base/os/subprocess.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "cli/training/recipe_options.h"
#include "net/model/named_nets.h"
#include "support/program.h"

namespace kiai::cli {
namespace {

using test::Words;
using test::operator+;  // NOLINT(misc-unused-using-decls)
using testing::HasSubstr;

Words pieces_of(const std::string& text, char separator) {
  Words pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

// With the values set, which checks them.
ParsedLine parsed(const Words& words) {
  ParsedLine line = parse_command_line(words);
  line.given.apply_to(line.declared.value().options);
  return line;
}

std::string answer_to(const std::string& line) {
  return parse_command_line(split_command(line)).answer;
}

Words example_of(const CommandEntry& entry) {
  const Words words = split_command(DeclaredCommand(entry).example());
  return {words.begin() + 1, words.end()};
}

TEST(Help, EveryExampleParses) {
  for (const CommandEntry* entry : all_commands()) {
    EXPECT_EQ(parsed(example_of(*entry)).declared->entry.name, entry->name);
  }
}

TEST(Help, FitsATerminalAndShowsTheCommonOptions) {
  const auto expect_to_fit = [](const std::string& help, std::size_t most_lines) {
    const Words lines = pieces_of(help, '\n');
    EXPECT_LE(lines.size(), most_lines) << help;
    for (const std::string& line : lines) EXPECT_LE(line.size(), 80U) << line;
  };
  expect_to_fit(program_help(), 50);
  for (const CommandEntry* entry : all_commands()) {
    const DeclaredCommand declared(*entry);
    const std::string common = command_help(declared, /*shows_all=*/false);
    const std::string all = command_help(declared, /*shows_all=*/true);
    expect_to_fit(common, 50);
    expect_to_fit(all, SIZE_MAX);
    EXPECT_THAT(program_help(), HasSubstr("\n  " + std::string(entry->name) + " "));
    for (const std::string_view name : split_words(entry->common)) {
      EXPECT_THAT(common, HasSubstr("\n  " + option_synopsis(declared.options.find(name))));
    }
    for (const Option& option : declared.options.all()) {
      const bool is_argument = option.kind == Option::Kind::kArgument;
      EXPECT_THAT(all, HasSubstr("\n  " + (is_argument ? option.name : option_synopsis(option))));
    }
  }
}

TEST(Help, ComesHoweverItIsAskedFor) {
  for (const char* line : {"help", "--help", "-h", "help help", "--help-all"}) {
    EXPECT_THAT(answer_to(line), HasSubstr("For hosts and volunteers")) << line;
  }
  for (const char* line : {"help bench", "bench --help"}) {
    EXPECT_THAT(answer_to(line), HasSubstr("\n  bench sweep")) << line;
  }
  for (const char* line : {"help net info", "net info -h", "net info FILE --bogus --help"}) {
    EXPECT_THAT(answer_to(line), HasSubstr("Usage:   kiai net info FILE")) << line;
  }
  EXPECT_THAT(answer_to("help train"), testing::Not(HasSubstr("--cpuct")));
  EXPECT_THAT(answer_to("train --help-all"), HasSubstr("\nSearch\n"));
  EXPECT_EQ(answer_to("help train --help-all"), answer_to("train --help-all"));
}

TEST(Slips, ExitWithTwoAndASuggestion) {
  const ScratchDirectory scratch;
  const std::string train = "train " + shell_quote((scratch.path() / "run").string());
  const Path config = scratch.path() / "recipe.toml";
  write_file_atomically(config, "learning_rat = 0.1");
  const std::vector<std::pair<std::string, std::string>> slips{
      {"trian", "'train'"},
      {"help reveiw", "'review'"},
      {"bench serach", "'bench search'"},
      {"convert a b", "'net convert'"},
      {"--hlep", "'--help'"},
      {"train --minuts=5", "'--minutes'"},
      {train + " --minuts 5", "'--minutes'"},
      {train + " --set bacth=5", "'batch'"},
      {train + " --config " + shell_quote(config.string()), "'learning-rate'"},
      {train + " --preset leelazero", "'leela-zero'"},
      {"gtp -visits 5", "'--visits'"},
      {"gtp --no-pnoder", "'--no-ponder'"},
      {"gtp --rules japanes", "'japanese'"}};
  for (const auto& [line, meant] : slips) {
    const test::Exit exit = test::run(split_command(line));
    EXPECT_EQ(exit.status, 2) << line;
    EXPECT_EQ(exit.out, "");
    EXPECT_THAT(exit.err, HasSubstr("did you mean " + meant + "?"));
  }
}

TEST(Switches, EachTurnsOnAndOffAndTheLastWins) {
  for (const CommandEntry* entry : all_commands()) {
    const DeclaredCommand declared(*entry);
    Words on;
    Words off;
    for (const Option& option : declared.options.all()) {
      if (option.kind != Option::Kind::kFlag) continue;
      EXPECT_FALSE(option.name.starts_with("no-")) << option.name;
      on.push_back("--" + option.name);
      off.push_back("--no-" + option.name);
    }
    for (const auto& [flags, value] : {std::pair{off + on, "true"}, {on + off, "false"}}) {
      const ParsedLine line = parsed(example_of(*entry) + flags);
      for (const std::string& flag : on) {
        EXPECT_EQ(line.declared->options.find(flag.substr(2)).show(), value) << flag;
      }
    }
  }
  EXPECT_THROW(parsed({"gtp", "--ponder=maybe"}), UsageError);
}

TEST(RecipeOptions, AnOptionBeatsSetWhichBeatsTheConfigFile) {
  const ScratchDirectory scratch;
  const Path config = scratch.path() / "recipe.toml";
  write_file_atomically(config, "batch = 1\nreuse = 1\nsteps = 'none'\nuncertainty = false");
  RecipeOptions recipe;
  Options options;
  recipe.declare(options);
  const GivenOptions given{{{"config", {config.string()}},
                            {"set", {"batch=2", "reuse=9", "reuse=2"}},
                            {"batch", {"3"}}}};
  given.apply_to(options);
  EXPECT_EQ(recipe.request().chosen(), (Settings{{"batch", "3"}, {"reuse", "2"}, {"steps", "0"}}));
}

// By command.
std::map<std::string, Words> first_releases_words() {
  std::map<std::string, Words> words;
  const std::string text = test::content_of(KIAI_SOURCE_DIR "/tests/samples/commands-v1.txt");
  for (const std::string& line : pieces_of(text, '\n')) {
    if (line.starts_with('#')) continue;
    const std::size_t colon = line.find(": ");
    for (const std::string& command : pieces_of(line.substr(0, colon), ',')) {
      words[command] = words[command] + pieces_of(line.substr(colon + 2), ' ');
    }
  }
  return words;
}

TEST(BenchServe, TakesANetThatCanBeHosted) {
  const std::string name = parsed({"bench", "serve"}).declared->options.find("net").show();
  const net::NetTraits traits = net::load_named_net(name).codec->traits();
  EXPECT_FALSE(traits.reads_rules);
}

// These had no effect.
bool was_removed(const std::string& command, const std::string& name) {
  if (name == "uncertainty") return command == "train" || command == "serve";
  if (name == "threads") return command == "serve";
  if (name == "human-net") return command == "benchmark";
  return std::set<std::string>{"bench train", "bench replay", "bench serve"}.contains(command) &&
         std::set<std::string>{"kernels", "shared-kb", "tile", "instructions"}.contains(name);
}

TEST(FirstRelease, EveryCommandAndOptionKeepsItsMeaningUnlessItWasRemoved) {
  const std::map<std::string, Words> commands = first_releases_words();
  EXPECT_EQ(commands.size(), 33U);
  for (const auto& [command, words] : commands) {
    SCOPED_TRACE(command);
    Words call = split_command(command);
    Settings values;
    for (const std::string& word : words) {
      if (word.starts_with("--")) {
        const auto [name, value] = split_assignment(std::string_view(word).substr(2));
        if (was_removed(command, std::string(name))) {
          EXPECT_THROW(parsed(example_of(*find_command(command)) + Words{word}), UsageError);
          continue;
        }
        values.emplace(name, value);
      }
      call.push_back(word);
    }
    const ParsedLine line = parsed(call);
    for (const Option& option : line.declared->options.all()) {
      if (!values.contains(option.name) || option.kind == Option::Kind::kList) continue;
      if (option.name == "rules") continue;  // It is shown as its parts.
      EXPECT_EQ(option.show(), values.at(option.name)) << option.name;
    }
  }
  EXPECT_EQ(parsed({"train", "DIR", "--no-ui"}).declared->options.find("ui").show(), "false");
}

}  // namespace
}  // namespace kiai::cli
