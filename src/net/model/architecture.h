// The nets that kiai trains: a stem, a tower of blocks, and the heads of kiai's or Leela Zero's
// family.
#pragma once

#include "net/inputs/native_codec.h"
#include "net/model/model.h"
#include "net/model/net_shape.h"

namespace kiai::net {

// The output layers of kiai's family.
inline constexpr const char* kSpatialHead = "head.spatial";
inline constexpr const char* kVectorHead = "head.vector";

struct OutputChannels {
  int spatial = 0;
  int vector = 0;

  bool operator==(const OutputChannels&) const = default;
};

// SAI's win rate (Morandin et al., 2019) is sigmoid(sharpness * (lead + komi)). Here the sharpness
// is kFirstSharpness * (1 + x / n)^n, for an output x and n = 2^kSquarings. That stands in for e^x,
// which no op computes.
namespace sai {
inline constexpr int kLead = native::kWinLogit;  // Without komi, over native::kScoreScale.
inline constexpr int kLogSharpness = native::kLossLogit;
inline constexpr float kFirstSharpness = 0.125F;
inline constexpr int kSquarings = 6;
}  // namespace sai

// kiai's family has a spatial and a vector output: the codec's channels, and then the `auxiliary`
// ones, which only training uses. Leela Zero's has two vectors, the policy and the value.
Model build_model(const NetShape& shape, go::BoardSize size, OutputChannels auxiliary = {});

}  // namespace kiai::net
