// What can be told of a worker's game without a net.
#pragma once

#include "hosting/protocol/messages.h"
#include "selfplay/params.h"

namespace kiai::hosting {

// Replays the game. Returns what no honest worker with this job would have sent, or nothing.
// `params` are those of the job's terms.
std::string find_forgery(const data::GameRecord& game, const Job& job,
                         const selfplay::SelfPlayParams& params);

}  // namespace kiai::hosting
