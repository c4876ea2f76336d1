// What a run's checkpoint says about it, without reading its weights.
#pragma once

#include <optional>

#include "base/io/files.h"
#include "web_api/json.h"

namespace kiai::web_api {

// Whether the run has had all the training that was last asked of it. Empty without a checkpoint.
std::optional<bool> has_finished(const Path& directory);

}  // namespace kiai::web_api
