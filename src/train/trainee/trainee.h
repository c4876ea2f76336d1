// What a run trains: kiai's own net, or a model that a user brings. The rest of the run is the same
// for both.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "train/checkpoint/checkpoint.h"
#include "train/players/players.h"
#include "train/recipe/request.h"
#include "train/team/team.h"

namespace kiai::train {

// The weights are no longer of use. Its message is the symptom.
class Divergence : public Error {
 public:
  using Error::Error;
};

// For one stage of a run.
struct StageLearner {
  std::unique_ptr<Team> team;  // Null if the learner works alone.
  std::unique_ptr<BatchLearner> learner;
  // Gives a checkpoint the learner's present state and net. Throws Divergence.
  std::function<void(Checkpoint&)> save;
};

class Trainee {
 public:
  virtual ~Trainee() = default;

  // Such as "LibTorch 2.11.0".
  virtual std::string library() const = 0;
  virtual Hardware hardware_with(const backend::Backend& backend) const = 0;
  // Adds the settings that follow from it. Throws UsageError at those that cannot apply.
  virtual RecipeRequest adapt(RecipeRequest request) const = 0;

  virtual Checkpoint start(Recipe& recipe, const RecipeRequest& request) = 0;
  // Throws UsageError if the run trains something else.
  virtual void resume(const Checkpoint& stored) = 0;
  // `recipe` outlives the result.
  virtual StageLearner begin_stage(const Recipe& recipe, const Hardware& hardware,
                                   const Checkpoint& start, const Path& directory) = 0;

  virtual NetLoader net_loader() = 0;
};

}  // namespace kiai::train
