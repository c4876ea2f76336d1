// Converts self-play's settings to the form that is sent to workers, and back.
#pragma once

#include "hosting/protocol/messages.h"
#include "selfplay/params.h"

namespace kiai::hosting {

// They name only the options that are not at their defaults, so a worker that lacks another can
// still play. Throws UsageError for settings that name a file.
JobSettings job_settings_for(const selfplay::SelfPlayParams& params, int least_simulations,
                             int most_simulations, int rating_visits);

// Each setting passes through its option's own limits, and none can name a file. Throws UsageError.
selfplay::SelfPlayParams params_of(const JobSettings& terms);
// Reads no other setting, so one that this kiai does not know does no harm.
go::BoardSize board_of(const JobSettings& terms);

// As TOML, with the defaults written out.
std::string all_settings(const JobSettings& terms);

}  // namespace kiai::hosting
