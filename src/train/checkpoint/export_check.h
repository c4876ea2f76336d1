// A wrong export still lets the losses fall while self-play stops improving, so every export is
// compared with the trainer that it came from.
#pragma once

#include "backend/model.h"
#include "train/learner/learner.h"

namespace kiai::train {

// Throws unless `exported`, on the CPU back end, gives `learner`'s outputs to within the rounding
// of its weights to fp16.
void check_export(const net::Graph& exported, const Learner& learner, go::BoardSize size,
                  const net::Codec& codec = *net::native::codec());

// On that many positions from all stages of random games.
bool gives_finite_outputs(const backend::Model& model, go::BoardSize size, int positions);

// Whether two nets agree, on the same few positions, to within the rounding of their sums.
bool give_same_outputs(const net::Graph& one, const net::Graph& other, go::BoardSize size,
                       const net::Codec& codec);

}  // namespace kiai::train
