#include "base/options/options.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/options/config_file.h"
#include "base/random.h"

namespace kiai {
namespace {

auto is_refused_with(const std::string& text) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(text));
}

TEST(Options, AutoAndNoneAreWordsThatFilesStoreAsZero) {
  int batch = 8;
  std::optional<double> seconds = 2.5;
  Options options;
  options.add_or_auto("batch", batch, 100, "");
  options.add_or_none("seconds", seconds, 100, "");
  EXPECT_EQ(options.to_toml(), "batch = 8\nseconds = 2.5\n");

  for (const Settings& settings : {Settings{{"batch", "AUTO"}, {"seconds", "none"}},
                                   Settings{{"batch", "0"}, {"seconds", "0"}}}) {
    options.set({{"batch", "1"}, {"seconds", "1"}});
    options.set(settings);
    EXPECT_EQ(batch, 0);
    EXPECT_EQ(seconds, std::nullopt);
    EXPECT_EQ(options.find("batch").show_to_user(), "auto");
    EXPECT_EQ(options.find("seconds").show_to_user(), "none");
    EXPECT_EQ(options.to_toml(), "batch = 0\nseconds = 0\n");
  }
  EXPECT_THAT([&] { options.set("batch", "none"); }, is_refused_with("from 1 to 100, or auto"));
  EXPECT_THAT([&] { options.set("seconds", "auto"); }, is_refused_with("up to 100, or none"));
  EXPECT_THROW(options.set("batch", "101"), UsageError);
}

TEST(Options, ASlipInANameOrAValueGetsASuggestion) {
  int device = 0;
  int threads = 0;
  Options options;
  options.add_choice("device", device, {"cuda", "opencl", "cpu"}, "");
  options.add_or_auto("threads", threads, 9, "");
  EXPECT_THAT([&] { options.set("devcie", "cpu"); }, is_refused_with("did you mean 'device'?"));
  EXPECT_THAT([&] { options.set("device", "opengl"); }, is_refused_with("did you mean 'opencl'?"));
  EXPECT_THAT([&] { options.set("threads", "atuo"); }, is_refused_with("did you mean 'auto'?"));
  EXPECT_THAT([&] { options.set("colour", "red"); }, is_refused_with("; use device or threads"));
  EXPECT_THAT([&] { options.set("device", "abacus"); }, is_refused_with("; give cuda, opencl or"));
}

TEST(NearestWord, ForgivesOneSlipInThreeLettersOrAWordCutShort) {
  const std::vector<std::string> words{"simulations", "size", "seed", "seconds"};
  EXPECT_EQ(nearest_word("Szie", words), "size");
  EXPECT_EQ(nearest_word("simulatoin", words), "simulations");
  EXPECT_EQ(nearest_word("sim", words), "simulations");
  EXPECT_EQ(nearest_word("second", words), "seconds");
  for (const std::string& far :
       {std::string(), std::string("s"), std::string("sims9x9"), std::string(1 << 20, 's')}) {
    EXPECT_EQ(nearest_word(far, words), std::nullopt);
  }
}

TEST(Options, TomlGivesEveryValueBackExactly) {
  std::string text;
  float rate = 1.1F;
  std::int64_t seed = INT64_MAX;
  Options options;
  options.add_optional_text("text", text, "TEXT", "");
  options.add("rate", rate, {-1e30F, 1e30F}, "");
  options.add("seed", seed, {0, INT64_MAX}, "");
  EXPECT_EQ(options.to_toml(), "text = \"\"\nrate = 1.1\nseed = 9223372036854775807\n");

  Random random(1);
  for (int round = 0; round < 300; ++round) {
    text = round % 2 == 0 ? "" : "棋";
    for (int i = 0; i < 5; ++i) text += static_cast<char>(random.below(128));
    rate = static_cast<float>(random.normal() * std::pow(10, 6 * random.normal()));
    const auto written = std::pair(text, rate);
    options.set(parse_config(options.to_toml()));
    EXPECT_EQ(std::pair(text, rate), written);
  }
}

}  // namespace
}  // namespace kiai
