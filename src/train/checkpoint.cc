#include "train/checkpoint.h"

#include <fmt/core.h>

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
                                                champion, largest_board, is_zero)

namespace {

constexpr FileFormat kFormat{"kiai-checkpoint", 1};
constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{8} << 30;

Checkpoint decode_checkpoint(std::string_view bytes) {
  TensorFile file = decode_safetensors(bytes, kFormat);
  Checkpoint checkpoint{.tensors = std::move(file.tensors)};
  try {
    nlohmann::json::parse(file.text("run")).get_to(checkpoint.run);
  } catch (const nlohmann::json::exception&) {
    throw Error("its description of the run is malformed");
  }
  validate_state(net_shape_of(checkpoint.run), checkpoint.tensors);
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
  checkpoint.net_file = encode_net({export_graph(net_shape_of(run), checkpoint.tensors),
                                    {{"recipe", run.recipe},
                                     {"zero", run.is_zero ? "true" : "false"},
                                     {"games", std::to_string(run.games)},
                                     {"rows", std::to_string(run.rows)},
                                     {"steps", std::to_string(run.steps)},
                                     {"samples", std::to_string(run.samples)},
                                     {"seconds", fmt::format("{:.1f}", run.seconds)}}});
  checkpoint.run.net = to_hex(sha256(checkpoint.net_file));
}

}  // namespace kiai
