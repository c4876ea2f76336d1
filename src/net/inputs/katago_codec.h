// What KataGo's nets of versions 8 to 17 give. net/inputs/katago_inputs.h has what they take.
#pragma once

#include <memory>
#include <string_view>

#include "net/inputs/codec.h"
#include "net/inputs/katago_inputs.h"

namespace kiai::net {

// What a net's file says about its inputs and outputs. The defaults are those of version 8.
struct KataGoFormat {
  static constexpr std::string_view kName = "katago";
  static constexpr int kFirstVersion = 8;
  static constexpr int kLastVersion = 17;
  static constexpr int kValueLogits = 3;  // Win, loss, no result.

  int version = kFirstVersion;
  int policy_channels = 1;  // 1, 2 or 4: normal, optimistic, and two that go unread.
  bool has_metadata = false;
  bool pass_alive_as_if_suicide = false;

  float score_mean_multiplier = 20;
  float score_stdev_multiplier = 20;
  float lead_multiplier = 20;
  float variance_time_multiplier = 40;
  float value_error_multiplier = 0.25F;
  float score_error_multiplier = 30;

  // The metadata encoder's inputs follow the ordinary ones.
  int globals() const { return katago::kGlobals + (has_metadata ? kMetadataInputs : 0); }
  int score_outputs() const { return version >= 9 ? 6 : 4; }
  // An output row is [policy channel][point], ownership[point] before its tanh, a pass logit for
  // each policy channel, the value logits, then the score outputs.
  IoShape io_shape() const {
    return {globals(), policy_channels + 1, policy_channels + kValueLogits + score_outputs()};
  }

  bool operator==(const KataGoFormat&) const = default;
};

// Throws at a format that no net can have.
std::shared_ptr<const Codec> katago_codec(const KataGoFormat& format);

}  // namespace kiai::net
