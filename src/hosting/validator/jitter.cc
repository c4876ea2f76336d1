#include "hosting/validator/jitter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/random.h"

namespace kiai::hosting {
namespace {

// Standard deviations at a scale of 1. That of the value is for an even game.
constexpr float kLogitJitter = 0.16F;
constexpr float kValueJitter = 0.07F;
constexpr float kScoreJitter = 0.5F;

class JitteredCodec final : public net::Codec {
 public:
  JitteredCodec(std::shared_ptr<const net::Codec> exact, float scale, std::uint64_t seed)
      : exact_(std::move(exact)), scale_(scale), seed_(seed) {}

  std::string name() const override { return exact_->name(); }
  net::NetTraits traits() const override { return exact_->traits(); }
  bool fits(const net::Graph& graph) const override { return exact_->fits(graph); }

  void encode(const go::Position& position, std::span<const go::Move> legal, int symmetry,
              const net::NetHints& hints, net::NetInput input) const override {
    exact_->encode(position, legal, symmetry, hints, input);
  }

  net::Prediction prediction(std::span<const float> row, net::Framing framing) const override {
    net::Prediction found = exact_->prediction(row, framing);
    Random random = random_of(row);
    const float error = kValueJitter * scale_ * std::sqrt(found.win * found.loss) * random.normal();
    const float moved = std::clamp(error, -found.win, found.loss);
    found.win += moved;
    found.loss -= moved;
    const float points = kScoreJitter * scale_ * random.normal();
    found.score_square += points * (2 * found.score + points);
    found.score += points;
    return found;
  }

  void policy_logits(std::span<const float> row, net::Framing framing, float optimism,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    exact_->policy_logits(row, framing, optimism, moves, logits);
    Random random(random_of(row).next());
    for (float& logit : logits.first(moves.size()))
      logit += kLogitJitter * scale_ * random.normal();
  }

  void ownership(std::span<const float> row, net::Framing framing,
                 std::span<float> by_point) const override {
    exact_->ownership(row, framing, by_point);
  }

 private:
  // A device makes the same error each time that it sees a position.
  Random random_of(std::span<const float> row) const {
    return Random(derive_seed(seed_, std::bit_cast<std::uint32_t>(row.front())));
  }

  std::shared_ptr<const net::Codec> exact_;
  float scale_;
  std::uint64_t seed_;
};

}  // namespace

backend::Model with_jitter(backend::Model model, float scale, std::uint64_t seed) {
  model.codec = std::make_shared<const JitteredCodec>(std::move(model.codec), scale, seed);
  return model;
}

}  // namespace kiai::hosting
