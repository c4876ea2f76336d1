#include "train/checkpoint/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/io/sha256.h"
#include "net/formats/net_file.h"
#include "train/checkpoint/warm_start.h"
#include "train/learner/parameters.h"
#include "train/recipe/recipe.h"

// The JSON library looks for a type's functions in its own namespace.
namespace kiai::go {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BoardSize, width, height)
}

namespace kiai::data {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rating, elo, error)
}

namespace kiai::train {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stage, tier, small_board)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlanState, stage, experience, first_game, first_row, extended_at,
                                   grows_net, extends_net)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunState, settings, recipe, net_number, net,
                                                lineage, games, rows, steps, samples, evaluations,
                                                seconds, goal_seconds, rating, champion,
                                                largest_board, cold_start_step, is_zero, plan,
                                                custom_model)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HeadShape, name, spatial, vector)

namespace {

constexpr net::FileFormat kFormat{"kiai-checkpoint", 4, /*oldest_version=*/2};
constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{8} << 30;
constexpr const char* kNetBlob = "net";
constexpr const char* kStateBlob = "state";
constexpr std::size_t kLineageDigits = 12;
// So many nets take a run hours or days, which is longer than anyone takes to copy its directory.
constexpr std::size_t kLongestLineage = 4096;

void add_to_lineage(RunState& run, const std::string& net_sha256) {
  if (net_sha256.empty() || descends_from(run, net_sha256)) return;
  if (run.lineage.size() >= kLongestLineage) run.lineage.erase(run.lineage.begin());
  run.lineage.push_back(net_sha256.substr(0, kLineageDigits));
}

void upgrade_to_version_3(RunState& run, const std::string& previous_net) {
  add_to_lineage(run, previous_net);
  add_to_lineage(run, run.net);
  // `kiai serve` stored its default limit as if the user had chosen it.
  const auto limit = run.settings.find("disk-mb");
  if (limit != run.settings.end() && limit->second == "50000") run.settings.erase(limit);
}

// Earlier versions had one kind of block, chosen by two switches, and gates with a hard sigmoid.
void upgrade_to_version_4(RunState& run) {
  std::string kind(net_shape_of(run).kind_of_block(0).name);
  if (kind.ends_with("-se")) kind.insert(kind.rfind('-'), "-hard");
  run.settings["block-kinds"] = kind;
}

// A run from before there were plans keeps its net and its boards, and takes up the tiers.
void add_plan(RunState& run) {
  run.settings.try_emplace("other-sizes", "none");
  run.plan.experience = experience_of(run.rows, Recipe::from(run.settings).selfplay.size);
  run.plan.stage.tier = tier_at(run.plan.experience);
}

std::vector<HeadShape> heads_before_version_4() {
  return {{"policy", 1, 1},      {"value", 0, 3},       {"ownership", 1, 0},  {"score", 0, 1},
          {"next-policy", 1, 1}, {"soft-policy", 1, 1}, {"short-value", 0, 9}};
}

std::vector<HeadShape> heads_for(const Recipe& recipe) {
  return heads_of(data::targets_for(*recipe.codec()));
}

// With the provenance of the run, but not the shape.
net::Net averaged_net(const Checkpoint& checkpoint, const Recipe& recipe) {
  net::Net net{export_graph(recipe.shape, checkpoint.tensors, recipe.selfplay.size),
               provenance_of(checkpoint.run), recipe.codec()};
  // So that the file repeats too.
  if (recipe.is_repeatable) net.provenance.erase("seconds");
  return net;
}

Checkpoint decode_checkpoint(std::string_view bytes) {
  net::TensorFile file = net::decode_safetensors(bytes, kFormat);
  Checkpoint checkpoint{.tensors = std::move(file.tensors)};
  std::vector<HeadShape> heads = heads_before_version_4();
  try {
    const auto run = nlohmann::json::parse(file.text("run"));
    run.get_to(checkpoint.run);
    if (!run.contains("lineage"))
      upgrade_to_version_3(checkpoint.run, run.value("previous_net", ""));
    if (file.metadata.contains("heads")) {
      nlohmann::json::parse(file.text("heads")).get_to(heads);
    } else {
      upgrade_to_version_4(checkpoint.run);
    }
    if (!run.contains("plan")) add_plan(checkpoint.run);
  } catch (const nlohmann::json::exception&) {
    throw Error("its description of the run is malformed");
  }
  const Recipe recipe = Recipe::from(checkpoint.run.settings);
  if (!checkpoint.run.custom_model.empty()) {
    checkpoint.net_file = file.take_blob(kNetBlob);
    checkpoint.custom_state = file.take_blob(kStateBlob);
    return checkpoint;
  }
  change_heads(checkpoint.tensors, heads, heads_for(recipe));
  validate_state(recipe.shape, checkpoint.tensors, recipe.selfplay.size);
  return checkpoint;
}

}  // namespace

net::NetShape net_shape_of(const RunState& run) { return Recipe::from(run.settings).shape; }

double progress_of(const RunState& run, const Recipe& recipe) {
  const double by_steps =
      recipe.steps ? static_cast<double>(run.steps) / static_cast<double>(*recipe.steps) : 0;
  if (recipe.is_repeatable) return by_steps;
  return run.goal_seconds > 0 ? std::max(run.seconds / run.goal_seconds, by_steps) : 1;
}

bool descends_from(const RunState& run, const std::string& net_sha256) {
  return std::ranges::count(run.lineage, net_sha256.substr(0, kLineageDigits)) > 0;
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  const net::Metadata metadata{
      {"run", nlohmann::json(checkpoint.run).dump()},
      {"heads", nlohmann::json(heads_for(Recipe::from(checkpoint.run.settings))).dump()}};
  net::TensorFile file{metadata, checkpoint.tensors};
  if (!checkpoint.run.custom_model.empty()) {
    file.blobs = {{kNetBlob, checkpoint.net_file}, {kStateBlob, checkpoint.custom_state}};
  }
  return net::encode_safetensors(file, kFormat);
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

net::Metadata provenance_of(const RunState& run) {
  return {{"recipe", run.recipe},
          {"zero", run.is_zero ? "true" : "false"},
          {"games", std::to_string(run.games)},
          {"rows", std::to_string(run.rows)},
          {"steps", std::to_string(run.steps)},
          {"samples", std::to_string(run.samples)},
          {"seconds", fmt::format("{:.1f}", run.seconds)}};
}

void set_net(Checkpoint& checkpoint, std::string net_file) {
  checkpoint.net_file = std::move(net_file);
  checkpoint.run.net = to_hex(sha256(checkpoint.net_file));
  add_to_lineage(checkpoint.run, checkpoint.run.net);
}

void export_net(Checkpoint& checkpoint) {
  const Recipe recipe = Recipe::from(checkpoint.run.settings);
  net::Net net = averaged_net(checkpoint, recipe);
  net.provenance[net::kShapeKey] = net::encode_shape(recipe.shape);
  set_net(checkpoint, net::encode_net(net));
}

void restore_net(Checkpoint& checkpoint) {
  // The net of a checkpoint before version 4 stated no shape.
  checkpoint.net_file =
      net::encode_net(averaged_net(checkpoint, Recipe::from(checkpoint.run.settings)));
  if (to_hex(sha256(checkpoint.net_file)) != checkpoint.run.net) export_net(checkpoint);
}

}  // namespace kiai::train
