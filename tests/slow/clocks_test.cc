#include <gmock/gmock.h>

#include "support/program.h"

namespace kiai::test {
namespace {

// Both time policies play, with no limit but the clock, and each move loses up to 30 ms on its way.
TEST(Clocks, NoGameOf200IsLostOnTime) {
  const std::string engine =
      "gtp:'" KIAI_BINARY_DIR "/kiai' gtp --backend cpu --threads 1 --resign-below 0 --lag 0.05";
  int seed = 0;
  for (const auto& [time, games] : {std::pair{"absolute 4", 50},
                                    {"byoyomi 0.2 0.1 1", 50},
                                    {"canadian 0.2 0.5 5", 50},
                                    {"fischer 0.5 0.07", 26},
                                    {"fischer-capped 0.3 0.08 0.4 0.15", 24}}) {
    const auto result =
        run({"match", engine, engine + " --time-policy even", "--time", time, "--lag", "0.03",
             "--games", std::to_string(games), "--size", "6", "--komi", "4", "--threads", "1",
             "--seed", std::to_string(++seed), "--json"})
            .json();
    std::cout << time << ": " << result << '\n';
    EXPECT_EQ(result.at("games"), games);
    for (const char* side : {"a", "b"}) {
      EXPECT_EQ(result.at("time_losses").at(side), 0) << time;
      // An engine that never thinks would pass too.
      EXPECT_GT(result.at("seconds_a_move").at(side).get<double>(), 0.01) << time;
    }
  }
}

}  // namespace
}  // namespace kiai::test
