// What can be told of a worker's game without a net.
#pragma once

#include "cluster/messages.h"
#include "play/selfplay_params.h"

namespace kiai {

// Replays the game. Returns what no honest worker with this job would have sent, or nothing.
// `params` are those of the job's terms.
std::string find_forgery(const GameRecord& game, const Job& job, const SelfPlayParams& params);

}  // namespace kiai
