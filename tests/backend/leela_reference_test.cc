// A real Leela Zero net, from its file to its outputs, against what Leela Zero itself printed.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "backend/factory.h"
#include "backend/model.h"
#include "go/rules/game.h"
#include "support/boards.h"
#include "support/shared_data.h"

namespace kiai::test {
namespace {

using namespace backend;

go::Game game_of_reference(const nlohmann::json& entry) {
  constexpr go::BoardSize kSize{19, 19};
  go::Game game(kSize, {.komi = entry["komi"]});
  std::vector<go::Point> handicap;
  for (const std::string_view vertex : split_words(entry["handicap"].get<std::string_view>())) {
    handicap.push_back(move_at(vertex, kSize));
  }
  if (!handicap.empty()) game.place_handicap(handicap);
  for (const std::string_view play : split_words(entry["moves"].get<std::string_view>())) {
    game.play(go::parse_color(play.substr(0, 1)).value(), move_at(play.substr(2), kSize));
  }
  return game;
}

TEST(LeelaReference, ARealNetGivesLeelaZerosOutputs) {
  const Path file = "nets/reference/lz-5x64-c83e1b6e.json";
  KIAI_SKIP_WITHOUT_SHARED(file);
  const auto reference = nlohmann::json::parse(read_file(shared_path(file), 1 << 20));
  const std::unique_ptr<Backend> backend = make_backend({.kind = BackendKind::kCpu});
  const Model model = Model::load(
      *backend, net::read_net(shared_path("nets") / reference["net"].get<std::string>()));

  ASSERT_FALSE(reference["positions"].empty());
  for (const nlohmann::json& entry : reference["positions"]) {
    SCOPED_TRACE(entry["name"].get<std::string>());
    const go::Game game = game_of_reference(entry);
    const RawOutput output = evaluate_raw(model, game.position(), {.legal_moves_only = false});
    EXPECT_NEAR(output.prediction.win, entry["winrate"].get<float>(), 1e-4);
    for (const auto& [vertex, share] : entry["policy"].items()) {
      // The reference was cut to whole thousandths.
      EXPECT_NEAR(output.policy[move_at(vertex, game.position().size())], share.get<float>() + 5e-4,
                  6e-4)
          << vertex;
    }
  }
}

}  // namespace
}  // namespace kiai::test
