#include "train/trainee/custom_net.h"

#include <fmt/format.h>

#include <utility>

#include "base/os/system.h"
#include "net/formats/native/custom_weights.h"
#include "train/checkpoint/export_check.h"
#include "train/checkpoint/resume.h"
#include "train/learner/custom_learner.h"
#include "train/recipe/custom.h"

namespace kiai::train {

Hardware CustomNet::hardware_with(const backend::Backend& backend) const {
  const bool plays_on_gpu = backend.info().is_gpu;
  return {plays_on_gpu, plays_on_gpu && traits_.is_on_gpu, usable_cores()};
}

RecipeRequest CustomNet::adapt(RecipeRequest request) const {
  return with_custom_model(std::move(request), traits_);
}

Checkpoint CustomNet::start(Recipe& recipe, const RecipeRequest& request) {
  Checkpoint checkpoint{first_run_state(recipe, request)};
  checkpoint.run.is_zero = false;  // Nothing shows where its first weights came from.
  save(checkpoint, recipe.selfplay.size);
  return checkpoint;
}

void CustomNet::resume(const Checkpoint& stored) {
  if (stored.run.custom_model.empty()) {
    throw UsageError(
        "this run trains kiai's own net; go on with kiai train, or use another directory");
  }
  const std::string codec = Recipe::from(stored.run.settings).codec()->name();
  if (codec != traits_.codec) {
    throw UsageError(
        fmt::format("this run's model has the codec '{}'; use another directory for '{}'", codec,
                    traits_.codec));
  }
  has_ops_ = !net::has_format(stored.net_file, net::kCustomWeightsFormat.name);
  model_.restore(stored.custom_state);
}

StageLearner CustomNet::begin_stage(const Recipe& recipe, const Hardware& hardware,
                                    const Checkpoint& /*start*/, const Path& /*directory*/) {
  StageLearner stage;
  stage.learner = std::make_unique<CustomLearner>(model_, recipe.learner_config(hardware));
  stage.save = [this, &recipe](Checkpoint& checkpoint) { save(checkpoint, recipe.selfplay.size); };
  return stage;
}

NetLoader CustomNet::net_loader() {
  return [&model = model_](backend::Backend& backend, const std::string& net_file) {
    const std::optional<net::CustomWeights> weights = net::CustomWeights::decode(net_file);
    return weights ? model.load(weights->bytes, backend) : load_op_list(backend, net_file);
  };
}

void CustomNet::save(Checkpoint& checkpoint, go::BoardSize size) {
  CustomModel::Export exported = model_.export_net(size);
  net::Net* const net = std::get_if<net::Net>(&exported);
  if (has_ops_.value_or(net != nullptr) != (net != nullptr)) {
    throw UsageError(fmt::format("the run's nets {} op lists, and so must the learner's next one",
                                 *has_ops_ ? "are" : "are not"));
  }
  has_ops_ = net != nullptr;

  net::Metadata provenance = provenance_of(checkpoint.run);
  std::string net_file;
  if (net != nullptr) {
    provenance.merge(net->provenance);
    net->provenance = std::move(provenance);
    net_file = net::encode_net(*net);
  } else {
    net_file = net::CustomWeights{provenance, std::get<std::string>(std::move(exported))}.encode();
  }
  require_sound_net(net_file, size);
  checkpoint.run.custom_model = traits_.name;
  checkpoint.custom_state = model_.state();
  set_net(checkpoint, std::move(net_file));
}

// Before the commit, which would replace the last sound weights.
void CustomNet::require_sound_net(const std::string& net_file, go::BoardSize size) {
  const auto cpu = backend::make_backend({.kind = backend::BackendKind::kCpu});
  const backend::Model model = net_loader()(*cpu, net_file);
  if (model.codec->name() != traits_.codec) {
    throw UsageError(fmt::format("the learner has the codec '{}', but its net has '{}'",
                                 traits_.codec, model.codec->name()));
  }
  // With sound weights, ops fail only by overflow. A function may fail anywhere.
  if (!gives_finite_outputs(model, size, *has_ops_ ? 2 : 128)) {
    throw Divergence("the net gives an output that is NaN or infinite");
  }
}

}  // namespace kiai::train
