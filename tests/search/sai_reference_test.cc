// Generated SAI nets, from their files to their outputs, against what SAI itself printed.
// scripts/compare_sai.py made the sample, from the files that this test leaves behind.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "backend/factory.h"
#include "backend/model.h"
#include "base/io/files.h"
#include "go/rules/game.h"
#include "go/rules/handicap.h"
#include "mcts/score_seeking.h"
#include "net/inputs/codec_parts.h"
#include "support/boards.h"
#include "support/sai_nets.h"

namespace kiai::test {
namespace {

// Every version and every head, with one board of history or several, and with or without colours.
const std::vector<SaiSpec> kSaiReferenceNets{
    {1, 18, 'I'},   {1, 17, 'T'},  {1, 18, 'Y'},   {1, 3, 'V'},    {1, 17, 'S'},
    {17, 17, 'Y'},  {17, 34, 'V'}, {49, 17, 'Y'},  {49, 6, 'I'},   {65, 19, 'T'},
    {81, 9, 'I'},   {129, 8, 'V'}, {145, 33, 'T'}, {193, 11, 'I'}, {209, 13, 'Y'},
    {209, 26, 'V'}, {2, 18, 'S'},  {18, 9, 'S'},   {66, 8, 'S'},   {82, 18, 'S'},
    {130, 13, 'S'}, {146, 9, 'S'}, {194, 12, 'S'}, {210, 13, 'S'}, {209, 13, 'Y', 19}};

go::Position sai_sample_position(const nlohmann::json& sample, go::BoardSize size) {
  go::Game game(
      size,
      {.ko = go::KoRule::kSimple, .komi = sample["komi"], .handicap_bonus = go::HandicapBonus::kN});
  if (sample["handicap"] > 0)
    game.place_handicap(go::fixed_handicap_points(size, sample["handicap"]));
  for (const std::string_view vertex : split_words(sample["moves"].get<std::string_view>())) {
    game.play(game.position().to_move(), move_at(vertex, size));
  }
  return game.position();
}

// Each number must round to SAI's. It cuts the policy to thousandths, and rounds the rest.
void expect_sais_outputs(const backend::RawOutput& ours, const go::Position& position,
                         const nlohmann::json& theirs) {
  constexpr double kHalfStep = 0.52;  // With room for the errors of fp32.
  ASSERT_EQ(ours.policy.size(), theirs["policy"].size());
  for (std::size_t move = 0; move < ours.policy.size(); ++move) {
    ASSERT_NEAR(1000 * std::max(ours.policy[move], 0.0F), theirs["policy"][move].get<int>() + 0.5,
                kHalfStep)
        << "move " << move;
  }
  const net::Prediction& own = ours.prediction;
  EXPECT_NEAR(100 * own.win, theirs["winrate"], 0.1 * kHalfStep);
  ASSERT_EQ(own.sharpness != net::Prediction::kAbsent, theirs.contains("beta"));
  if (!theirs.contains("beta")) return;
  EXPECT_NEAR(own.lead - net::mover_komi(position), theirs["alpha"], 0.01 * kHalfStep);
  EXPECT_NEAR(own.sharpness, theirs["beta"], 0.01 * kHalfStep);

  if (!theirs.contains("interval")) return;
  const mcts::ScoreSeeking seeking{.lambda = {0.6F, 0.3F}, .mu = {0.2F, 0.1F}};
  const auto [by_lambda, by_mu] = seeking.shifts_at(
      {own.value(), own.score, own.score_square - own.score * own.score}, /*is_opponent=*/false);
  EXPECT_NEAR(std::min(by_lambda, by_mu), theirs["interval"][0], 0.1 * kHalfStep);
  EXPECT_NEAR(std::max(by_lambda, by_mu), theirs["interval"][1], 0.1 * kHalfStep);
}

TEST(SaiReference, GeneratedNetsGiveSaisOutputs) {
  const Path folder = Path(KIAI_BINARY_DIR) / "sai-reference";
  std::filesystem::create_directories(folder);
  const auto stored = nlohmann::json::parse(
      read_file(Path(KIAI_SOURCE_DIR) / "tests/samples/sai-outputs.json", 1 << 20));
  const auto cpu = backend::make_backend({.kind = backend::BackendKind::kCpu});
  for (const SaiSpec& spec : kSaiReferenceNets) {
    const std::string name =
        fmt::format("v{}-{}-{}-{}.txt", spec.version, spec.inputs, spec.head, spec.side);
    SCOPED_TRACE(name);
    const std::string bytes = sai_net_file(spec);
    write_file_atomically(folder / name, bytes);
    const nlohmann::json known = stored["nets"].value(name, nlohmann::json::object());
    if (known.value("crc32", 0U) !=
        crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())) {
      ADD_FAILURE() << "the net has changed; run scripts/compare_sai.py --store on " << folder;
      continue;
    }
    // Through kiai's format, which must keep all that the codec needs.
    const backend::Model model =
        backend::Model::load(*cpu, net::decode_net(net::encode_net(net::decode_net(bytes))));
    ASSERT_EQ(known["outputs"].size(), stored["positions"].size());
    for (std::size_t i = 0; i < stored["positions"].size(); ++i) {
      const nlohmann::json& sample = stored["positions"][i];
      SCOPED_TRACE(sample["name"].get<std::string>());
      const go::Position position = sai_sample_position(sample, {spec.side, spec.side});
      expect_sais_outputs(backend::evaluate_raw(model, position, {.symmetry = sample["symmetry"]}),
                          position, known["outputs"][i]);
    }
  }
}

}  // namespace
}  // namespace kiai::test
