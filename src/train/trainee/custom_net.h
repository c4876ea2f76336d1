// The net of a custom model, which trains and exports itself.
#pragma once

#include "train/learner/custom_model.h"
#include "train/trainee/trainee.h"

namespace kiai::train {

class CustomNet final : public Trainee {
 public:
  explicit CustomNet(CustomModel& model) : model_(model), traits_(model.traits()) {}

  std::string library() const override { return "Python"; }
  Hardware hardware_with(const backend::Backend& backend) const override;
  RecipeRequest adapt(RecipeRequest request) const override;
  Checkpoint start(Recipe& recipe, const RecipeRequest& request) override;
  void resume(const Checkpoint& stored) override;
  StageLearner begin_stage(const Recipe& recipe, const Hardware& hardware, const Checkpoint& start,
                           const Path& directory) override;
  NetLoader net_loader() override;

 private:
  void save(Checkpoint& checkpoint, go::BoardSize size);
  void require_sound_net(const std::string& net_file, go::BoardSize size);

  CustomModel& model_;
  const CustomTraits traits_;
  std::optional<bool> has_ops_;  // The run's nets all have them, or none has.
};

}  // namespace kiai::train
