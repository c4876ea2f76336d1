#include "net/inputs/katago_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/numeric.h"
#include "net/inputs/codec_parts.h"

namespace kiai::net {
namespace {

enum KataGoScoreOutput : std::uint8_t {
  kMeanOutput,
  kStdevOutput,
  kLeadOutput,
  kVarianceTimeOutput,
  kValueErrorOutput,
  kScoreErrorOutput,
};

class KataGoCodec final : public Codec {
 public:
  explicit KataGoCodec(const KataGoFormat& format) : format_(format) {}

  std::string name() const override {
    return fmt::format(
        "{} version={} policies={} metadata={:d} suicide={:d} mean={} stdev={} lead={} time={} "
        "value-error={} score-error={}",
        KataGoFormat::kName, format_.version, format_.policy_channels, format_.has_metadata,
        format_.pass_alive_as_if_suicide, format_.score_mean_multiplier,
        format_.score_stdev_multiplier, format_.lead_multiplier, format_.variance_time_multiplier,
        format_.value_error_multiplier, format_.score_error_multiplier);
  }

  NetTraits traits() const override {
    return {.family = NetTraits::Family::kKataGo,
            .planes = katago::kPlanes,
            .globals = format_.io_shape().globals,
            .has_score = true,
            .has_ownership = true,
            .plays_unaided = true,
            .reads_rules = true,
            .takes_profile = format_.has_metadata};
  }

  bool fits(const Graph& graph) const override {
    return has_io(graph, katago::kPlanes, format_.io_shape());
  }

  void encode(const go::Position& position, std::span<const go::Move> /*legal*/, int symmetry,
              const NetHints& hints, NetInput input) const override {
    katago::encode(position, symmetry, hints, format_.pass_alive_as_if_suicide, input);
    if (!format_.has_metadata) return;
    encode_metadata(hints.profile.value_or(HumanProfile{}), position.to_move(), position.size(),
                    input.globals.subspan<katago::kGlobals, kMetadataInputs>());
  }

  Prediction prediction(std::span<const float> row, Framing framing) const override {
    const std::span<const float> values = vectors(row, framing).subspan(format_.policy_channels);
    const std::span<const float> scores = values.subspan(KataGoFormat::kValueLogits);

    std::array shares{values[0], values[1], framing.may_have_no_result ? values[2] : 0.0F};
    softmax(std::span(shares).first(framing.may_have_no_result ? 3 : 2));
    // The net's scores are for games with a result. The others count as 0.
    const float finishes = 1 - shares[2];
    const float mean = scores[kMeanOutput] * format_.score_mean_multiplier;
    const float stdev = softplus(scores[kStdevOutput]) * format_.score_stdev_multiplier;
    Prediction prediction{.win = shares[0],
                          .loss = shares[1],
                          .no_result = shares[2],
                          .score = mean * finishes,
                          .score_square = (mean * mean + stdev * stdev) * finishes,
                          .lead = scores[kLeadOutput] * format_.lead_multiplier * finishes};
    if (format_.version >= 9) add_uncertainty(scores, prediction);
    return prediction;
  }

  void policy_logits(std::span<const float> row, Framing framing, float optimism,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    const std::span<const go::Point> turned = framing.geometry->symmetry(framing.symmetry);
    const std::span<const float> passes = vectors(row, framing);
    // A human-style net is to predict moves, so it gets no optimism.
    const std::size_t hopeful = format_.policy_channels > 1 && !format_.has_metadata ? 1 : 0;
    const auto blend = [&](float normal, float optimistic) {
      return normal + optimism * (optimistic - normal);
    };
    for (std::size_t i = 0; i < moves.size(); ++i) {
      if (moves[i] == go::kPass) {
        logits[i] = blend(passes[0], passes[hopeful]);
      } else {
        const go::Point point = turned[moves[i]];
        logits[i] = blend(row[point], row[hopeful * turned.size() + point]);
      }
    }
  }

  void ownership(std::span<const float> row, Framing framing,
                 std::span<float> by_point) const override {
    const std::span<const go::Point> turned = framing.geometry->symmetry(framing.symmetry);
    const std::span<const float> plane = row.subspan(format_.policy_channels * turned.size());
    for (std::size_t i = 0; i < by_point.size(); ++i) by_point[i] = std::tanh(plane[turned[i]]);
  }

 private:
  std::span<const float> vectors(std::span<const float> row, Framing framing) const {
    return row.subspan((format_.policy_channels + 1) * framing.geometry->size().area());
  }

  void add_uncertainty(std::span<const float> scores, Prediction& prediction) const {
    const auto error = [&](float output, float version_9_scale, float multiplier) {
      if (format_.version >= 14) return softplus(output / 2) * std::sqrt(multiplier);
      if (format_.version >= 10) return std::sqrt(softplus(output) * multiplier);
      return softplus(output) * version_9_scale;
    };
    prediction.variance_time =
        softplus(scores[kVarianceTimeOutput]) * format_.variance_time_multiplier;
    prediction.value_error = error(scores[kValueErrorOutput], 1, format_.value_error_multiplier);
    prediction.score_error = error(scores[kScoreErrorOutput], 10, format_.score_error_multiplier);
  }

  KataGoFormat format_;
};

}  // namespace

std::shared_ptr<const Codec> katago_codec(const KataGoFormat& format) {
  if (format.version < KataGoFormat::kFirstVersion || format.version > KataGoFormat::kLastVersion) {
    throw Error(fmt::format("KataGo nets of version {} are not supported; use one of {} to {}",
                            format.version, KataGoFormat::kFirstVersion,
                            KataGoFormat::kLastVersion));
  }
  if (format.policy_channels != 1 && format.policy_channels != 2 && format.policy_channels != 4) {
    throw Error(
        fmt::format("a KataGo net has 1, 2 or 4 policy channels, not {}", format.policy_channels));
  }
  for (const float multiplier : {format.score_mean_multiplier, format.score_stdev_multiplier,
                                 format.lead_multiplier, format.variance_time_multiplier,
                                 format.value_error_multiplier, format.score_error_multiplier}) {
    if (std::isfinite(multiplier) && multiplier > 0) continue;
    throw Error(fmt::format("a KataGo net's multipliers must be positive, not {}", multiplier));
  }
  return std::make_shared<KataGoCodec>(format);
}

}  // namespace kiai::net
