// Self-play's settings on their way to a stranger's machine.
#pragma once

#include "cluster/messages.h"
#include "play/selfplay_params.h"

namespace kiai {

// Throws UsageError for settings that name a file.
Terms terms_for(const SelfPlayParams& params, int least_simulations, int most_simulations,
                int rating_visits);

// Each setting passes through its option's own limits, and none can name a file. Throws UsageError.
SelfPlayParams params_of(const Terms& terms);

}  // namespace kiai
