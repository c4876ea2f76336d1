// Ownership from a net that has only its policy to offer.
#pragma once

#include <vector>

#include "backend/model.h"
#include "base/random.h"

namespace kiai {

// As playout_ownership, but half of the random games start where `lines` of the net's likeliest
// moves end. Random play breaks through open borders and a policy blunders, but seldom at the same
// group. Lines are cut short or left out to fit `seconds`.
std::vector<float> policy_ownership(const Model& model, const Position& position, int lines,
                                    double seconds, Random& random);

}  // namespace kiai
