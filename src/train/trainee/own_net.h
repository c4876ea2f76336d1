// kiai's own net, which the recipe describes and LibTorch trains.
#pragma once

#include "train/trainee/trainee.h"

namespace kiai::train {

Hardware describe_hardware(const backend::Backend& backend, const LearnerFactory& learners);

class OwnNet final : public Trainee {
 public:
  explicit OwnNet(LearnerFactory& learners) : learners_(learners) {}

  std::string library() const override { return learners_.library(); }
  Hardware hardware_with(const backend::Backend& backend) const override {
    return describe_hardware(backend, learners_);
  }
  RecipeRequest adapt(RecipeRequest request) const override { return request; }
  Checkpoint start(Recipe& recipe, const RecipeRequest& request) override;
  void resume(const Checkpoint& stored) override;
  StageLearner begin_stage(const Recipe& recipe, const Hardware& hardware, const Checkpoint& start,
                           const Path& directory) override;
  NetLoader net_loader() override { return load_op_list; }

 private:
  LearnerFactory& learners_;
};

}  // namespace kiai::train
