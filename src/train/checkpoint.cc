#include "train/checkpoint.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/sha256.h"
#include "net/net_file.h"
#include "train/parameters.h"
#include "train/recipe.h"

namespace kiai {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BoardSize, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rating, elo, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunState, settings, recipe, net_number, net,
                                                previous_net, games, rows, steps, samples,
                                                evaluations, seconds, goal_seconds, rating,
                                                champion, largest_board, cold_start_step, is_zero)

namespace {

constexpr FileFormat kFormat{"kiai-checkpoint", 2};
constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{8} << 30;

Checkpoint decode_checkpoint(std::string_view bytes) {
  TensorFile file = decode_safetensors(bytes, kFormat);
  Checkpoint checkpoint{.tensors = std::move(file.tensors)};
  try {
    nlohmann::json::parse(file.text("run")).get_to(checkpoint.run);
  } catch (const nlohmann::json::exception&) {
    throw Error("its description of the run is malformed");
  }
  const Recipe recipe = Recipe::from(checkpoint.run.settings);
  validate_state(recipe.shape, checkpoint.tensors, recipe.selfplay.size);
  return checkpoint;
}

}  // namespace

NetShape net_shape_of(const RunState& run) { return Recipe::from(run.settings).shape; }

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  return encode_safetensors({{{"run", nlohmann::json(checkpoint.run).dump()}}, checkpoint.tensors},
                            kFormat);
}

Checkpoint read_checkpoint(const Path& path) {
  const std::string bytes = read_file(path, kMaxFileBytes);
  try {
    return decode_checkpoint(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format(
        "cannot load the checkpoint {}: {}. Copy it again, or start a new run in another directory",
        path.string(), error.what()));
  }
}

void export_net(Checkpoint& checkpoint) {
  const RunState& run = checkpoint.run;
  const Recipe recipe = Recipe::from(run.settings);
  checkpoint.net_file =
      encode_net({export_graph(recipe.shape, checkpoint.tensors, recipe.selfplay.size),
                  {{"recipe", run.recipe},
                   {"zero", run.is_zero ? "true" : "false"},
                   {"games", std::to_string(run.games)},
                   {"rows", std::to_string(run.rows)},
                   {"steps", std::to_string(run.steps)},
                   {"samples", std::to_string(run.samples)},
                   {"seconds", fmt::format("{:.1f}", run.seconds)}},
                  recipe.codec()});
  checkpoint.run.net = to_hex(sha256(checkpoint.net_file));
}

}  // namespace kiai
