// One variant trained with one seed, and its files in the experiment's directory:
//
//   variants/NAME-HASH/seed-N/              the run, which may be deleted once it has a result
//   variants/NAME-HASH/seed-N.log           what the trainer printed
//   variants/NAME-HASH/seed-N.safetensors   the final net
//   variants/NAME-HASH/seed-N.json          its settings and, once the net is there, its result
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/io/files.h"
#include "experiment/plan.h"
#include "match/file_digests.h"

namespace kiai::experiment {

struct TrialResult {
  std::string net_sha256;
  double seconds = 0;
  std::int64_t games = 0;
  std::int64_t steps = 0;

  bool operator==(const TrialResult&) const = default;
};

class Trial {
 public:
  // Writes nothing. `files` are those that the variant's settings name, as they are now. Throws
  // UsageError if the trial has begun with other files, or other settings than the plan's.
  Trial(const Path& directory, const ExperimentPlan& plan, int variant, std::int64_t seed,
        match::FileDigests files = {});

  int variant() const { return variant_; }
  std::int64_t seed() const { return seed_; }
  std::string title() const;
  train::RecipeRequest request() const;
  const std::string& learner() const { return learner_; }
  // How many runs shared the machine; 0 until it has begun.
  int jobs() const { return jobs_; }
  const std::optional<TrialResult>& result() const { return result_; }

  const Path& run_path() const { return run_path_; }
  Path log_path() const { return Path(run_path_) += ".log"; }
  Path net_path() const { return Path(run_path_) += ".safetensors"; }
  Path record_path() const { return Path(run_path_) += ".json"; }

  // Throws UsageError if it began under a kiai with other defaults for what its settings leave
  // open.
  void require_defaults() const;
  // The first release had no plan, and meant a hard sigmoid by `squeeze-excitation`. If it began
  // `other`, this trial has no plan either, and in the same variant trains that gate too.
  void match_recipe_of(const Trial& other);
  // It also meant another net by `builtin`. If `other` starts from that one, so does this trial.
  // Throws UsageError if it has begun from today's.
  void match_first_net_of(const Trial& other);
  // Comes before any training. Throws UsageError if a file has changed since the trial was opened.
  void begin(int jobs);
  // Throws UsageError once its learner has shown that it has no op list, which the pool needs.
  void require_op_list() const;
  // Takes the net of a run that has had its time or its steps. Returns whether there is a result.
  bool collect();

 private:
  bool is_of_first_release() const { return jobs_ > 0 && defaults_.empty(); }
  void start_from_old_builtin();
  Settings settings() const;
  void load();
  void require_settings(const Settings& stored) const;
  void require_files(const match::FileDigests& other) const;
  void save() const;

  int variant_;
  std::string name_;
  std::int64_t seed_;
  train::RecipeRequest request_;
  std::string learner_;
  Settings defaults_;  // As they were when it began; empty if the first release began it.
  bool has_no_plan_ = false;
  bool has_hard_gates_ = false;
  std::string old_builtin_;  // What `from = "builtin"` stands for; empty for today's net.
  match::FileDigests files_;
  Path run_path_;
  int jobs_ = 0;
  std::optional<TrialResult> result_;
};

// Seed by seed, so that variants train side by side and a slow spell of the machine hits them
// alike. Throws UsageError if what is left to train would get other defaults than the rest had.
std::vector<Trial> open_trials(const Path& directory, const ExperimentPlan& plan);

}  // namespace kiai::experiment
