#include "experiment/trial.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/io/sha256.h"
#include "base/options/config_file.h"
#include "net/formats/native/custom_weights.h"
#include "net/model/named_nets.h"
#include "train/checkpoint/resume.h"

namespace kiai::experiment {
namespace {

constexpr const char* kTrialFormat = "kiai-trial";
constexpr int kTrialVersion = 1;
constexpr std::uintmax_t kMaxTrialBytes = 4 << 20;

// Safe on any file system. The hash keeps apart names that differ only in case or punctuation.
std::string variant_folder(std::string_view name) {
  constexpr std::size_t kMostLetters = 40;
  std::string letters;
  for (const char c : to_lower(name.substr(0, kMostLetters)) + ' ') {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      letters += c;
    } else if (!letters.empty() && letters.back() != '-') {
      letters += '-';
    }
  }
  return letters + to_hex(sha256(name)).substr(0, 8);
}

// A run that was stopped during its last rating match still has a goal. Training it again would
// give it all its minutes anew.
bool has_reached_goal(const train::RunState& run, std::optional<std::int64_t> steps) {
  return run.seconds >= run.goal_seconds || (steps && run.steps >= *steps);
}

match::FileDigests digests_of_named_files(const train::RecipeRequest& request,
                                          const std::string& learner) {
  const train::Recipe recipe = request.recipe();
  match::FileDigests files = match::digest_of_named_net(recipe.first_net);
  if (!learner.empty()) files.merge(match::digests_of_command(learner));
  if (recipe.has_teacher()) {
    files.merge(match::digest_of_named_net(recipe.teacher));
  }
  for (const Path& folder : recipe.replay.outside_folders()) {
    files.merge(match::digest_of_path(folder.string()));
  }
  if (recipe.selfplay.start.book.is_folder())
    files.merge(match::digest_of_path(request.chosen().at("book")));
  return files;
}

// The default of each setting that `request` leaves open and that bears on what a run learns. A
// default that depends on the hardware is listed for every kind of machine, so that an experiment
// can move between machines.
Settings defaults_of(const train::RecipeRequest& request) {
  std::map<std::string, std::vector<std::string>> values;
  for (const train::Hardware& hardware :
       {train::Hardware{}, train::Hardware{.cores = 64}, train::Hardware{true, false},
        train::Hardware{true, true}}) {
    train::Recipe recipe;
    try {
      const train::Plan plan(request, hardware);
      recipe = plan.recipe_for(plan.first_state());
    } catch (const UsageError&) {
      continue;  // The trainer reports that, if this is such a machine.
    }
    for (const auto& [name, value] : parse_config(recipe.to_public_toml()))
      values[name].push_back(value);
  }
  for (const char* name : train::kSettingsOfAMachine) values.erase(name);
  for (const char* name : {"disk-mb", "rating-games"}) values.erase(name);
  Settings defaults;
  for (auto& [name, list] : values) {
    if (request.has(name)) continue;
    list.erase(std::unique(list.begin(), list.end()), list.end());
    defaults[name] = fmt::format("{}", fmt::join(list, " or "));
  }
  return defaults;
}

}  // namespace

Trial::Trial(const Path& directory, const ExperimentPlan& plan, int variant, std::int64_t seed,
             match::FileDigests files)
    : variant_(variant),
      name_(plan.variants[variant].name),
      seed_(seed),
      request_(plan.variants[variant].request_for(seed)),
      learner_(plan.variants[variant].learner),
      files_(std::move(files)),
      run_path_(directory / "variants" / variant_folder(name_) / fmt::format("seed-{}", seed)) {
  if (std::filesystem::exists(record_path())) {
    load();
  } else if (std::filesystem::exists(run_path_)) {
    throw Error(fmt::format("{} is missing; restore it, or remove {} to train that run again",
                            record_path().string(), run_path_.string()));
  }
}

std::string Trial::title() const { return fmt::format("{}, seed {}", name_, seed_); }

train::RecipeRequest Trial::request() const {
  train::RecipeRequest request = request_;
  if (has_no_plan_) request.fill({{"plan", "false"}});
  if (has_hard_gates_) request.fill({{"block-kinds", "residual-hard-se"}});
  // A run that has begun has its weights, and refuses another name for where they came from.
  if (!old_builtin_.empty() && !is_of_first_release()) request.set("from", old_builtin_);
  return request;
}

void Trial::match_recipe_of(const Trial& other) {
  if (!other.is_of_first_release()) return;
  has_no_plan_ = true;
  if (other.variant_ != variant_) return;
  has_hard_gates_ =
      request_.has("squeeze-excitation") && request_.recipe().block_shorthands.squeeze_excitation;
}

void Trial::match_first_net_of(const Trial& other) {
  if (other.old_builtin_.empty() || !old_builtin_.empty()) return;
  if (request_.recipe().first_net != net::kBuiltInNet) return;
  if (jobs_ > 0) {
    throw UsageError(fmt::format(
        "'{}' began from today's builtin, and '{}' from an earlier kiai's, which is now {}; remove "
        "{} and {} to train it from that one too",
        title(), other.title(), other.old_builtin_, run_path_.string(), record_path().string()));
  }
  start_from_old_builtin();
}

void Trial::start_from_old_builtin() {
  const train::Recipe recipe = request_.recipe();
  const bool is_special = recipe.selfplay.sizes() == std::vector{net::kSpecialBoard};
  old_builtin_ = is_special ? net::kSpecialNet : net::kNetForAllBoards;
  if (recipe.teacher != net::kBuiltInNet) files_.erase(net::kBuiltInNet);
  files_.merge(match::digest_of_named_net(old_builtin_));
}

Settings Trial::settings() const {
  Settings settings = request_.chosen();
  if (!learner_.empty()) settings[kLearnerKey] = learner_;
  return settings;
}

void Trial::load() {
  const std::string file = record_path().string();
  try {
    const auto record = nlohmann::json::parse(read_file(file, kMaxTrialBytes));
    if (record.at("format") != kTrialFormat || record.at("version") != kTrialVersion) {
      throw Error(fmt::format("{} is no record of a trial in version {}; upgrade kiai", file,
                              kTrialVersion));
    }
    if (record.contains("result")) {
      const nlohmann::json& result = record.at("result");
      result_ = {result.at("net_sha256"), result.at("seconds"), result.at("games"),
                 result.at("steps")};
    }
    // Settings that the trainer refused have left nothing behind, and may be corrected.
    if (!result_ && !std::filesystem::exists(run_path_ / data::RunDirectory::kCheckpointName))
      return;
    jobs_ = record.at("jobs");
    defaults_ = record.value("defaults", Settings());
    require_settings(train::without_removed_settings(record.at("settings").get<Settings>()));
    if (record.contains("old_builtin") ||
        (is_of_first_release() && request_.recipe().first_net == net::kBuiltInNet)) {
      start_from_old_builtin();
    }
    require_files(record.value("files", match::FileDigests()));
  } catch (const nlohmann::json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}. Restore it, or remove it and {} to train again",
                            file, error.what(), run_path_.string()));
  }
}

void Trial::require_settings(const Settings& stored) const {
  const auto describe = [](const Settings& settings, const std::string& name) {
    return settings.contains(name) ? fmt::format("{} = {}", name, settings.at(name))
                                   : fmt::format("the default {}", name);
  };
  const Settings asked = settings();
  for (const Settings* settings : {&stored, &asked}) {
    for (const auto& [name, value] : *settings) {
      if (describe(stored, name) == describe(asked, name)) continue;
      throw UsageError(fmt::format(
          "the variant '{}' was trained with {}, and the file now asks for {}; undo that, give the "
          "variant a new name, or choose another --out",
          name_, describe(stored, name), describe(asked, name)));
    }
  }
}

void Trial::require_defaults() const {
  if (defaults_.empty()) return;
  for (const auto& [name, value] : defaults_of(request_)) {
    if (!defaults_.contains(name) || defaults_.at(name) == value) continue;
    throw UsageError(fmt::format(
        "the variant '{}' was trained with the default {} = {}, and this kiai has {}; finish with "
        "the kiai that began it, give the variant a new name, or choose another --out",
        name_, name, defaults_.at(name), value));
  }
}

// A missing file is no error here: finished results stand, and a run that needs it will fail.
void Trial::require_files(const match::FileDigests& other) const {
  for (const auto& [file, digest] : other) {
    if (!files_.contains(file) || files_.at(file) == digest) continue;
    throw UsageError(fmt::format(
        "{} has changed since the variant '{}' began; restore it, give the variant a new name, or "
        "choose another --out",
        file, name_));
  }
}

void Trial::save() const {
  nlohmann::ordered_json record{{"format", kTrialFormat}, {"version", kTrialVersion},
                                {"variant", name_},       {"settings", settings()},
                                {"jobs", jobs_},          {"files", files_},
                                {"defaults", defaults_}};
  if (!old_builtin_.empty()) record["old_builtin"] = old_builtin_;
  if (result_) {
    record["result"] = {{"net_sha256", result_->net_sha256},
                        {"seconds", result_->seconds},
                        {"games", result_->games},
                        {"steps", result_->steps}};
  }
  write_file_atomically(record_path(), record.dump(2) + '\n');
}

void Trial::begin(int jobs) {
  require_files(digests_of_named_files(request_, learner_));
  if (jobs_ == 0) defaults_ = defaults_of(request_);
  jobs_ = jobs;
  make_directory(run_path_.parent_path());
  save();
}

void Trial::require_op_list() const {
  const Path net = run_path_ / data::RunDirectory::kLatestName;
  if (learner_.empty() || net::peek_metadata(net, net::kCustomWeightsFormat.name).empty()) return;
  throw UsageError(fmt::format(
      "the model of the variant '{}' is not made of kiai's ops, so only Python can play it; {} "
      "names the layer. Change it and give the variant a new name, or compare it by kiai.match",
      name_, log_path().string()));
}

bool Trial::collect() {
  if (result_) return true;
  require_op_list();
  const Path checkpoint_path = run_path_ / data::RunDirectory::kCheckpointName;
  if (!std::filesystem::exists(checkpoint_path) ||
      !has_reached_goal(train::read_checkpoint(checkpoint_path).run, request_.recipe().steps)) {
    return false;
  }
  data::RunDirectory directory(run_path_);
  const train::Checkpoint last = train::recover_checkpoint(directory).value();
  write_file_atomically(net_path(), last.net_file);
  result_ = {to_hex(sha256(last.net_file)), last.run.seconds, last.run.games, last.run.steps};
  save();
  return true;
}

std::vector<Trial> open_trials(const Path& directory, const ExperimentPlan& plan) {
  std::vector<match::FileDigests> files;
  files.reserve(plan.variants.size());
  for (const Variant& variant : plan.variants) {
    files.push_back(digests_of_named_files(variant.request, variant.learner));
  }
  std::vector<Trial> trials;
  for (const std::int64_t seed : plan.seeds) {
    for (int variant = 0; variant < std::ssize(plan.variants); ++variant) {
      trials.emplace_back(directory, plan, variant, seed, files[variant]);
    }
  }
  if (std::ranges::any_of(trials, [](const Trial& trial) { return !trial.result(); })) {
    for (const Trial& trial : trials) trial.require_defaults();
  }
  for (Trial& trial : trials) {
    for (const Trial& other : trials) {
      trial.match_recipe_of(other);
      trial.match_first_net_of(other);
    }
  }
  return trials;
}

}  // namespace kiai::experiment
