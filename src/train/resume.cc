#include "train/resume.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/random.h"
#include "go/notation.h"
#include "net/net_file.h"
#include "train/parameters.h"

namespace kiai {
namespace {

namespace fs = std::filesystem;

void refuse_damaged_net(const Path& file, std::string_view fix) {
  if (!fs::exists(file)) return;
  const std::string bytes = read_file(file, kMaxNetBytes);
  try {
    decode_net(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot load the net {}: {}. {}", file.string(), error.what(), fix));
  }
}

// The settings that a run's weights and games depend on.
Settings fixed_settings(const Recipe& recipe) {
  return {{"size", format_board_size(recipe.selfplay.size)},
          {"blocks", std::to_string(recipe.shape.blocks)},
          {"channels", std::to_string(recipe.shape.channels)}};
}

}  // namespace

NetEntry commit(RunDirectory& directory, const Checkpoint& checkpoint, std::string_view net) {
  const RunState& run = checkpoint.run;
  return directory.commit_checkpoint(encode_checkpoint(checkpoint), net,
                                     {run.net_number, run.games, run.rows, run.steps, run.seconds});
}

std::optional<Checkpoint> recover_checkpoint(RunDirectory& directory) {
  const Path path = directory.checkpoint_path();
  const RunTotals totals = directory.totals();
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
  if (totals.nets > checkpoint.run.net_number + 1) {
    throw Error(
        fmt::format("{} is older than the run's newest net; to go on from it, copy it alone into a "
                    "new directory",
                    path.string()));
  }
  refuse_damaged_net(directory.latest_path(),
                     "Move it away, and it will be rebuilt from the checkpoint");
  for (const NetEntry& net : directory.nets()) {
    if (net.rating || net.number == checkpoint.run.net_number) {
      refuse_damaged_net(directory.path() / net.file(),
                         "Restore it, or move it away to go on without it");
    }
  }
  commit(directory, checkpoint, export_net(checkpoint));
  return checkpoint;
}

Settings merge_settings(const Settings& stored, const Settings& given) {
  Settings merged = given;
  merged.insert(stored.begin(), stored.end());
  if (stored.empty()) return merged;
  const Settings asked = fixed_settings(Recipe::from(merged));
  for (const auto& [name, value] : fixed_settings(Recipe::from(stored))) {
    if (asked.at(name) != value && asked.at(name) != "0") {
      throw UsageError(
          fmt::format("this run has {} = {}, which cannot change; use another directory for {}",
                      name, value, asked.at(name)));
    }
    merged[name] = value;
  }
  return merged;
}

Checkpoint first_checkpoint(Recipe& recipe, const Settings& settings) {
  if (recipe.seed == 0) recipe.seed = static_cast<std::int64_t>(fresh_seed());
  Checkpoint checkpoint{.run = {.settings = fixed_settings(recipe), .recipe = recipe.to_toml()},
                        .tensors = initial_state(recipe.shape, recipe.seed)};
  checkpoint.run.settings["seed"] = std::to_string(recipe.seed);
  checkpoint.run.settings.insert(settings.begin(), settings.end());
  return checkpoint;
}

double goal_seconds(const RunState& run, const Recipe& recipe) {
  const bool unfinished =
      run.goal_seconds > run.seconds && Recipe::from(run.settings).minutes == recipe.minutes;
  return unfinished ? run.goal_seconds : run.seconds + 60 * recipe.minutes;
}

}  // namespace kiai
