#include "train/checkpoint/resume.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/log.h"
#include "base/options/config_file.h"
#include "base/random.h"
#include "go/notation.h"
#include "net/formats/native/custom_weights.h"
#include "net/formats/net_file.h"
#include "net/model/named_nets.h"
#include "rating/ladder.h"
#include "train/checkpoint/warm_start.h"
#include "train/learner/parameters.h"
#include "train/recipe/net_options.h"

namespace kiai::train {
namespace {

namespace fs = std::filesystem;

// Throws if the file is damaged.
net::Metadata provenance_in(std::string_view net_file) {
  const std::optional<net::CustomWeights> weights = net::CustomWeights::decode(net_file);
  return weights ? weights->provenance : net::decode_net(net_file).provenance;
}

// Empty if there is no such file.
std::string read_sound_net(const Path& file, std::string_view fix) {
  if (!fs::exists(file)) return "";
  std::string bytes = read_file(file, net::kMaxNetBytes);
  try {
    provenance_in(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot load the net {}: {}. {}", file.string(), error.what(), fix));
  }
  return bytes;
}

// A checkpoint does not list the nets after it, so only their seed shows that they are this run's.
bool is_later_net_of(const RunState& run, std::string_view net_file) {
  net::Metadata provenance = provenance_in(net_file);
  return parse_number<std::int64_t>(provenance["steps"]).value_or(-1) >= run.steps &&
         parse_config(provenance["recipe"])["seed"] == parse_config(run.recipe)["seed"];
}

void set_aside_later_nets(data::RunDirectory& directory, std::span<const data::NetEntry> nets,
                          bool with_latest) {
  if (nets.empty() && !with_latest) return;
  directory.set_aside(nets, with_latest);
  // The other nets' ratings rested on their matches too.
  const data::RunIndex index(directory.path(), /*create=*/false);
  rating::RatingLadder(index).record({});
  log_line(fmt::format(
      "The checkpoint is older than some nets beside it, as in a copy of a live run. Going on from "
      "the checkpoint, with all games; those nets are now in {}.",
      (directory.path() / data::RunDirectory::kSetAsideName).string()));
}

bool is_unfinished(const RunState& run) { return run.goal_seconds > run.seconds; }

// The settings that a run's weights and games depend on.
Settings fixed_settings(const Recipe& recipe) {
  Settings fixed = settings_of(recipe.shape);
  const Settings all = parse_config(recipe.to_toml());
  for (const char* name : {"size", "preset", "from"}) fixed[name] = all.at(name);
  return fixed;
}

}  // namespace

void commit(data::RunDirectory& directory, const Checkpoint& checkpoint) {
  const RunState& run = checkpoint.run;
  directory.commit_checkpoint(encode_checkpoint(checkpoint), checkpoint.net_file,
                              {run.net_number, run.games, run.rows, run.steps, run.seconds});
}

std::optional<Checkpoint> recover_checkpoint(data::RunDirectory& directory) {
  const Path path = directory.checkpoint_path();
  const data::RunTotals totals = directory.totals();
  if (!fs::exists(path)) {
    if (totals.games == 0 && totals.nets == 0 && !fs::exists(directory.latest_path())) {
      return std::nullopt;
    }
    throw Error(
        fmt::format("{} has nets or games but no {}; restore that file, or start a new run in "
                    "another directory",
                    directory.path().string(), path.filename().string()));
  }

  Checkpoint checkpoint = read_checkpoint(path);
  const RunState& run = checkpoint.run;
  const std::vector<data::NetEntry> nets = directory.nets();
  const auto later = std::ranges::upper_bound(nets, run.net_number, {}, &data::NetEntry::number);
  if (!nets.empty() && (later == nets.begin() || !descends_from(run, std::prev(later)->sha256))) {
    throw Error(fmt::format(
        "{} seems to be from another run than the nets beside it; restore the run's own, or go on "
        "from it and the games by moving nets/, latest.safetensors and run.sqlite* away",
        path.string()));
  }
  for (const data::NetEntry& net : std::span(nets.begin(), later)) {
    if (!net.rating && net.number != run.net_number) continue;
    read_sound_net(directory.path() / net.file(),
                   "Restore it, or move it away to go on without it");
  }

  constexpr std::string_view kRebuild = "Move it away, and it will be rebuilt from the checkpoint";
  std::string latest_file = read_sound_net(directory.latest_path(), kRebuild);
  const std::string latest = to_hex(sha256(latest_file));
  const bool is_latest_unknown = !latest_file.empty() && !descends_from(run, latest);
  if (is_latest_unknown && !is_later_net_of(run, latest_file)) {
    throw Error(fmt::format("{} is not this run's newest net. {}", directory.latest_path().string(),
                            kRebuild));
  }
  set_aside_later_nets(directory, {later, nets.end()}, is_latest_unknown);
  if (latest == run.net) checkpoint.net_file = std::move(latest_file);
  if (checkpoint.net_file.empty()) restore_net(checkpoint);
  commit(directory, checkpoint);
  return checkpoint;
}

RecipeRequest with_remembered_settings(const RunState& run, RecipeRequest request) {
  Settings stored = without_removed_settings(run.settings);
  // The run may have moved to another machine, and `grow` holds for one call only.
  for (const char* name : kSettingsOfAMachine) stored.erase(name);
  stored.erase("grow");
  if (!run.custom_model.empty()) stored.erase("learning-rate");  // Its optimiser has its own.
  for (const char* name : {"minutes", "steps"}) {
    if (!is_unfinished(run)) stored.erase(name);
  }
  BlockShorthands::erase_from(stored);
  // Matches at other visits would not share a scale with those that it has played.
  if (const auto used = parse_config(run.recipe).extract("rating-visits"); used && run.steps > 0)
    stored.try_emplace(used.key(), used.mapped());
  request.fill(stored);

  const Recipe recipe = request.recipe();
  const Settings asked = fixed_settings(recipe);
  for (const auto& [name, value] : fixed_settings(Recipe::from(stored))) {
    const bool is_automatic = asked.at(name) == "0";
    if (asked.at(name) != value && !is_automatic) {
      const bool is_extent =
          name == "blocks" || name == "channels" || name == "block-kinds" || name == "extended-net";
      if (is_extent && recipe.may_grow) continue;
      throw UsageError(fmt::format(
          "this run has {} = {}, which cannot change; {}use another directory for {}", name,
          value.empty() ? "nothing" : value,
          is_extent ? "add --grow for a larger net, or " : "leave it out, or ", asked.at(name)));
    }
    request.set(name, value);
  }
  return request;
}

RecipeRequest with_shape_of_first_net(RecipeRequest request) {
  const Recipe recipe = request.recipe();
  if (recipe.first_net.empty()) return request;
  const net::RecognizedNet net = net::recognize_architecture(net::load_named_net(recipe.first_net));
  Settings shape = settings_of(net.shape);
  // A basic net becomes extended if the rules need it.
  if (!recipe.selfplay.rules.is_plain()) shape.erase("extended-net");
  request.fill(shape);
  if (net.shape.family == net::NetShape::Family::kLeelaZero)
    request.fill({{"size", go::format_board_size(net.size)}});
  return request;
}

void grow(Checkpoint& checkpoint, const net::NetShape& from, const Recipe& recipe,
          std::int64_t number) {
  RunState& run = checkpoint.run;
  checkpoint.tensors = grow_state(checkpoint.tensors, from, recipe.shape,
                                  derive_seed(recipe.seed, run.steps), recipe.selfplay.size);
  run.recipe = recipe.to_public_toml();
  run.cold_start_step = run.steps;
  run.net_number = number;
  // Even with a gate, since self-play cannot change between nets with different inputs.
  if (recipe.shape.is_extended != from.is_extended) run.champion = number;
  export_net(checkpoint);
}

RunState first_run_state(Recipe& recipe, const RecipeRequest& request) {
  if (recipe.seed == kAutomatic) recipe.seed = static_cast<std::int64_t>(fresh_seed());
  RunState run{.settings = fixed_settings(recipe),
               .recipe = recipe.to_public_toml(),
               .goal_seconds = goal_seconds({}, recipe)};
  run.settings["seed"] = std::to_string(recipe.seed);
  run.settings.merge(request.chosen());
  return run;
}

Checkpoint first_checkpoint(Recipe& recipe, const RecipeRequest& request) {
  Checkpoint checkpoint{first_run_state(recipe, request)};
  checkpoint.tensors = initial_state(recipe.shape, recipe.seed, recipe.selfplay.size);
  if (!recipe.first_net.empty()) {
    const net::Net net = net::load_named_net(recipe.first_net);
    checkpoint.tensors = state_from_net(net::recognize_architecture(net), recipe.shape, recipe.seed,
                                        recipe.selfplay.size);
    // Nets of version 1 have no such key, and kiai could then only train from zero.
    checkpoint.run.is_zero = net.provenance.contains("zero") ? net.provenance.at("zero") == "true"
                                                             : net.provenance.contains("recipe");
  }
  export_net(checkpoint);
  return checkpoint;
}

void set_goal(RunState& run, const Recipe& recipe) {
  const double before = progress_of(run, Recipe::from(run.settings));
  run.goal_seconds = goal_seconds(run, recipe);
  const double now = progress_of(run, recipe);
  if (now >= 1 || now == before) return;
  double& extended_at = run.plan.extended_at;
  const bool was_ending = share_of_stretch(before, extended_at) > Recipe::kFallStart;
  // Unless its learning rate has begun to fall, a stretch keeps its start and gets another end.
  if (was_ending && now < before) {
    extended_at = now;
  } else if (extended_at > 0) {
    extended_at *= now / before;
  }
}

double goal_seconds(const RunState& run, const Recipe& recipe) {
  const bool keeps_goal =
      is_unfinished(run) && Recipe::from(run.settings).minutes == recipe.minutes;
  return keeps_goal ? run.goal_seconds : run.seconds + 60 * recipe.minutes;
}

}  // namespace kiai::train
