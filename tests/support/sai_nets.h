// Writes small nets with seeded random weights in SAI's format, which SAI loads too.
#pragma once

#include <string>

#include "support/foreign_nets.h"

namespace kiai::test {

struct SaiSpec {
  int version = 209;
  int inputs = 13;  // Planes, with the one or two that show the board or the colour.
  char head = 'Y';  // I, T, Y or V as SAI names them, or S for Leela Zero's single value.
  int side = 9;
  int channels = 8;
};

inline std::string sai_net_file(const SaiSpec& spec = {}) {
  // All differ, so that a reader cannot mistake one for another.
  constexpr int kPolicyChannels = 3;
  constexpr int kLeadChannels = 5;
  constexpr int kSharpnessChannels = 2;
  constexpr int kKomiWidth = 4;
  constexpr int kLeadWidth = 7;
  constexpr int kSharpnessWidth = 6;

  foreign::TensorWriter out(spec.version + 1000 * spec.head, /*binary=*/false);
  const auto dense = [&](int depth, int outputs, float gain = 1, float bias = 0.2F) {
    out.tensor(depth * outputs, 0, gain * std::sqrt(3.0F / static_cast<float>(depth)));
    out.tensor(outputs, bias, 0.3F);
  };
  const auto unit = [&](int depth, int outputs) {
    dense(depth, outputs);
    out.tensor(outputs, -0.2F, 0.2F);
    out.factors(outputs);
  };
  const int area = spec.side * spec.side;
  out.numbers({spec.version});
  unit(9 * spec.inputs, spec.channels);
  for (int i = 0; i < 2; ++i) unit(9 * spec.channels, spec.channels);

  unit(spec.channels, kPolicyChannels);
  if (spec.version == 49) {
    dense(kPolicyChannels * area + 1, kKomiWidth, 4, 6);
    dense(kKomiWidth, kKomiWidth, 1, 6);
  }
  dense(kPolicyChannels * area + (spec.version == 49 ? kKomiWidth : 0), area + 1);

  // The lead is several points, and the sharpness from about 0.1 to 1.
  unit(spec.channels, kLeadChannels);
  dense(kLeadChannels * area, kLeadWidth, 1, 1);
  if (spec.head == 'S' || spec.head == 'I') {
    dense(kLeadWidth, spec.head == 'I' ? 2 : 1, 0.5F);
    return out.text();
  }
  dense(kLeadWidth, 1, 4);
  if (spec.head == 'V') unit(spec.channels, kSharpnessChannels);
  if (spec.head != 'T') {
    dense((spec.head == 'V' ? kSharpnessChannels : kLeadChannels) * area, kSharpnessWidth, 1, 1);
  }
  dense(spec.head == 'T' ? kLeadWidth : kSharpnessWidth, 1, 0.25F,
        static_cast<float>(spec.side) / 8);
  return out.text();
}

}  // namespace kiai::test
