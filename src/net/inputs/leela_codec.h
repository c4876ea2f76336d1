// What Leela Zero's nets take and give.
//
// Points are in kiai's order, top row first, so a loader flips the weights. Symmetries are numbered
// as Leela Zero numbers them.
#pragma once

#include <memory>
#include <string_view>

#include "net/inputs/codec.h"

namespace kiai::net {
namespace leela {

inline constexpr std::string_view kName = "leela-zero";

// Plane i holds the mover's stones i moves ago, and plane kHistory + i the opponent's.
inline constexpr int kHistory = 8;
inline constexpr int kPlanes = 2 * kHistory;

// Each stands for a plane with that value at every point of the board, and zero padding around it.
// They are 0 or 1 unless another komi is assumed.
enum Global : std::uint8_t { kBlackToMove, kWhiteToMove, kGlobals };

inline constexpr float kKomi = 7.5F;
inline constexpr double kNormEpsilon = 1e-5;

// An output row is vectors only: a logit for each point, one for the pass, and the value before
// its tanh.
constexpr IoShape io_shape(int side) { return {kGlobals, 0, side * side + 2}; }

}  // namespace leela

// The value is the mover's in format 1, and Black's in format 2. Throws at any other format, and at
// an impossible side.
std::shared_ptr<const Codec> leela_codec(int format, int side);

}  // namespace kiai::net
