// A GTP engine on a net whose opinions a test dictates.
#pragma once

#include <gmock/gmock.h>

#include <mutex>
#include <thread>

#include "base/options/options.h"
#include "net/inputs/native_codec.h"
#include "protocol/gtp/server.h"
#include "support/fake_backend.h"

namespace kiai::test {

// Change its fields only while nothing searches.
class DictatedCodec final : public net::Codec {
 public:
  net::NetTraits net_traits;
  float black_win_rate = 0.5F;
  float black_lead = 0;
  float win_rate_for_the_turn = 0;  // Added for whoever is to move.
  float lead_for_the_turn = 0;      // Likewise.
  float pass_logit = -5;
  go::Move favourite = go::kNoMove;
  mutable int least_history = net::NetHints().history_limit;  // That any evaluation was shown.

  net::NetHints last_hints() const {
    const std::scoped_lock lock(mutex_);
    return last_hints_;
  }

  std::string name() const override { return "dictated"; }
  net::NetTraits traits() const override { return net_traits; }
  bool fits(const net::Graph& /*graph*/) const override { return true; }

  void encode(const go::Position& /*position*/, std::span<const go::Move> /*legal*/,
              int /*symmetry*/, const net::NetHints& hints,
              net::NetInput /*input*/) const override {
    const std::scoped_lock lock(mutex_);
    last_hints_ = hints;
    least_history = std::min(least_history, hints.history_limit);
  }

  // Each point of assumed komi costs Black one percent.
  net::Prediction prediction(std::span<const float> /*row*/, net::Framing framing) const override {
    const float black = black_win_rate - last_hints().assumed_komi.value_or(0) / 100;
    const float own =
        (framing.to_move == go::Color::kBlack ? black : 1 - black) + win_rate_for_the_turn;
    const float lead = go::sign_of(framing.to_move) * black_lead + lead_for_the_turn;
    return {.win = own, .loss = 1 - own, .score = lead, .score_square = lead * lead, .lead = lead};
  }

  void policy_logits(std::span<const float> /*row*/, net::Framing /*framing*/, float /*optimism*/,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    for (std::size_t i = 0; i < moves.size(); ++i) {
      logits[i] = moves[i] == go::kPass ? pass_logit : moves[i] == favourite ? 20 : 0;
    }
  }

  // A quarter of each point is Black's.
  void ownership(std::span<const float> /*row*/, net::Framing framing,
                 std::span<float> by_point) const override {
    std::ranges::fill(by_point, 0.25F * go::sign_of(framing.to_move));
  }

 private:
  mutable std::mutex mutex_;
  mutable net::NetHints last_hints_;
};

class GtpFixture : public testing::Test {
 protected:
  GtpFixture() {
    settings.size = {5, 5};
    settings.engine.visits = 4;
    settings.engine.seed = 1;
  }

  backend::Model model_of(std::shared_ptr<const net::Codec> codec) {
    return {&backend, fake_net(), std::move(codec), "b0"};
  }

  // Made on first use, so that a test can change the settings and nets first.
  engine::Session& session() {
    if (!session_) {
      pool_.emplace(model_of(net), search::PoolLayout{.threads = 1});
      session_.emplace(*pool_, settings, human);
    }
    return *session_;
  }

  std::string serve(const std::string& lines) { return protocol::serve_gtp(session(), lines); }

  // The one reply, without its closing blank line.
  std::string ask(const std::string& line) { return std::string(trim(serve(line))); }

  void send(const std::string& lines) {
    ASSERT_THAT(serve(lines), testing::Not(testing::HasSubstr("?")));
  }

  // All the output if `second` is sent once that of `first` holds `awaited`.
  std::string interject(const std::string& first, const std::string& awaited,
                        const std::string& second) {
    std::string output;
    int sent = 0;
    const auto receive = [&](double seconds) -> std::optional<std::string> {
      if (sent == 1 && output.find(awaited) == std::string::npos) {
        std::this_thread::sleep_for(Seconds(std::clamp(seconds, 0.0, 0.002)));
        return "";
      }
      if (sent == 2) return std::nullopt;
      return (sent++ == 0 ? first : second) + '\n';
    };
    protocol::GtpConnection connection(receive, [&](std::string_view lines) { output += lines; });
    protocol::serve_gtp(session(), connection);
    return output;
  }

  std::string stderr_of(const std::string& lines) {
    testing::internal::CaptureStderr();
    send(lines);
    return testing::internal::GetCapturedStderr();
  }

  std::int64_t visits_of_last_move() { return session().last_decision()->report.root.visits; }

  FakeBackend backend;
  std::shared_ptr<DictatedCodec> net = std::make_shared<DictatedCodec>();
  std::optional<backend::Model> human;
  engine::PlaySettings settings;

 private:
  std::optional<search::AnalysisPool> pool_;
  std::optional<engine::Session> session_;
};

}  // namespace kiai::test
