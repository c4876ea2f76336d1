// What a run's checkpoint and nets say about it, without reading their weights.
#pragma once

#include <optional>

#include "net/formats/native/safetensors.h"
#include "web_api/json.h"

namespace kiai::web_api {

// Whether the run has had all the training that was last asked of it. Empty without a checkpoint.
std::optional<bool> has_finished(const Path& directory);

struct TrainingSetup {
  go::BoardSize size;
  go::Rules rules;
};

// What a net with this provenance was trained on. Empty if no run of kiai made it.
std::optional<TrainingSetup> training_setup(const net::Metadata& provenance);

}  // namespace kiai::web_api
