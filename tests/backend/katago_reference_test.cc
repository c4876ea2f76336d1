// A generated KataGo net, from its file to its outputs, against what KataGo itself printed.
// scripts/store_katago_outputs.py made the sample, from the file that this test leaves behind.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "backend/factory.h"
#include "backend/measure/accuracy.h"
#include "backend/model.h"
#include "base/io/files.h"
#include "go/rules/game.h"
#include "net/inputs/katago_inputs.h"
#include "support/boards.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

using namespace backend;

go::Game game_of_sample(const nlohmann::json& sample) {
  const go::BoardSize size{sample["width"], sample["height"]};
  go::Rules rules = go::named_rules(sample["rules"].get<std::string>()).value();
  rules.komi = sample["komi"];
  go::Game game(size, rules);
  std::vector<go::Point> handicap;
  for (const std::string_view vertex : split_words(sample["handicap"].get<std::string_view>())) {
    handicap.push_back(move_at(vertex, size));
  }
  if (!handicap.empty()) game.place_handicap(handicap);
  for (const std::string_view vertex : split_words(sample["moves"].get<std::string_view>())) {
    game.play(game.position().to_move(), move_at(vertex, size));
  }
  return game;
}

// KataGo prints from White's view, with six decimals for a share and three for anything else.
void expect_katagos_outputs(const RawOutput& ours, go::Color to_move,
                            const nlohmann::json& theirs) {
  constexpr float kForShares = 2e-5F;
  constexpr float kForPoints = 2e-3F;
  const net::Prediction& own = ours.prediction;
  const bool is_white = to_move == go::Color::kWhite;
  const float sign = is_white ? 1 : -1;
  std::vector<float> ownership = ours.ownership;
  for (float& share : ownership) share *= sign;

  const auto expect = [&](const char* key, const std::vector<float>& values, float tolerance) {
    std::vector<float> stored;
    for (const nlohmann::json& value : theirs.at(key)) {
      stored.push_back(value.is_null() ? RawOutput::kIllegal : value.get<float>());
    }
    EXPECT_THAT(values, testing::Pointwise(testing::FloatNear(tolerance), stored)) << key;
  };
  expect("whiteWin", {is_white ? own.win : own.loss}, kForShares);
  expect("whiteLoss", {is_white ? own.loss : own.win}, kForShares);
  expect("noResult", {own.no_result}, kForShares);
  expect("whiteLead", {sign * own.lead}, kForPoints);
  expect("whiteScoreSelfplay", {sign * own.score}, kForPoints);
  expect("whiteScoreSelfplaySq", {own.score_square}, kForPoints + 2e-5F * own.score_square);
  expect("varTimeLeft", {own.variance_time}, kForPoints);
  expect("shorttermWinlossError", {own.value_error}, kForPoints);
  expect("shorttermScoreError", {own.score_error}, kForPoints);
  expect("policy", {ours.policy.begin(), ours.policy.end() - 1}, kForShares);
  expect("policyPass", {ours.policy.back()}, kForShares);
  expect("whiteOwnership", ownership, kForShares);
}

// A bit for each plane that is set somewhere in the position's inputs.
std::uint32_t planes_in_use(const Model& model, const go::Position& position) {
  const std::unique_ptr<Batch> batch = model.make_batch(position.size(), 1);
  add_position(*batch, position, *model.codec);
  std::uint32_t planes = 0;
  for (const std::uint32_t word : batch->input(0).points) planes |= word;
  return planes;
}

TEST(KataGoReference, AGeneratedNetGivesKataGosOutputs) {
  const std::string bytes = katago_net_file({.version = 15, .blocks = "og(og)", .channels = 8});
  const Path file = Path(KIAI_BINARY_DIR) / "katago-reference.bin";
  write_file_atomically(file, bytes);
  const auto stored = nlohmann::json::parse(
      read_file(Path(KIAI_SOURCE_DIR) / "tests/samples/katago-outputs.json", 1 << 20));
  ASSERT_EQ(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()),
            stored["net_crc32"].get<std::uint32_t>())
      << "the generated net has changed; run scripts/store_katago_outputs.py on " << file;

  const std::unique_ptr<Backend> backend = make_backend({.kind = BackendKind::kCpu});
  const Model model = Model::load(*backend, net::read_net(file));
  std::uint32_t planes = 0;
  for (const nlohmann::json& sample : stored["positions"]) {
    SCOPED_TRACE(sample["name"].get<std::string>());
    const go::Game game = game_of_sample(sample);
    const RawRequest request{.symmetry = sample["symmetry"], .optimism = sample["optimism"]};
    expect_katagos_outputs(evaluate_raw(model, game.position(), request), game.position().to_move(),
                           sample["outputs"]);
    planes |= planes_in_use(model, game.position());
  }

  // The rest are for the encore, which a game over GTP never enters.
  for (int plane = 0; plane <= net::katago::kEnemyArea; ++plane) {
    const bool is_reachable =
        plane != net::katago::kRecaptureBlocked && plane != net::katago::kUnused;
    EXPECT_EQ((planes >> plane & 1) != 0, is_reachable) << "plane " << plane;
  }
}

}  // namespace
}  // namespace kiai::test
