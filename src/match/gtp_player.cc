// Another program as a match's player. Beyond core GTP, it sends only commands that the program
// lists.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/rules/katago_rules.h"
#include "match/game_player.h"
#include "match/gtp_client.h"

namespace kiai::match {
namespace {

const char* nearest_kgs_rules(const go::Rules& rules) {
  if (rules.scoring == go::Scoring::kTerritory) return "japanese";
  if (rules.ko != go::KoRule::kSituational) return "chinese";
  return rules.suicide ? "new_zealand" : "aga";
}

class GtpGamePlayer : public GamePlayer {
 public:
  GtpGamePlayer(const GtpPlayer& player, const MatchConfig& config)
      : program_(player.command),
        engine_(program_, player.timeout_seconds, config.should_stop),
        config_(config) {
    const std::string commands = engine_.ask("list_commands");
    for (const std::string_view command : split_words(commands)) commands_.emplace(command);
  }

  bool is_net() const override { return false; }

  void start_game(const go::Position& empty, std::uint64_t /*seed*/) override {
    const auto [width, height] = config_.size;
    to_move_ = empty.to_move();
    engine_.ask(width == height ? fmt::format("boardsize {}", width)
                                : fmt::format("rectangular_boardsize {} {}", width, height));
    engine_.ask("clear_board");
    if (lists("kata-set-rules")) {
      engine_.ask("kata-set-rules " + go::format_katago_rules(config_.rules));
    } else if (lists("kgs-rules")) {
      engine_.ask(fmt::format("kgs-rules {}", nearest_kgs_rules(config_.rules)));
    }
    engine_.ask(fmt::format("komi {}", config_.rules.komi));
    if (is_timed()) engine_.ask(time_settings());
  }

  void begin_turn(const search::Clock& clock) override {
    if (!is_timed() || !lists("time_left")) return;
    auto [seconds, count] = clock.left();
    if (!lists("kata-time_settings")) {
      seconds = std::floor(std::min(seconds, clock.control().move_cap));
      if (clock.control().kind == Kind::kByoYomi && !lists("kgs-time_settings")) {
        count = std::min(count, 1);
      }
    }
    engine_.ask(fmt::format("time_left {} {} {}", go::color_name(to_move_),
                            std::floor(1000 * seconds) / 1000, count));
  }

  std::optional<go::Move> think() override {
    if (!engine_.is_awaiting_reply())
      engine_.send(fmt::format("genmove {}", go::color_name(to_move_)));
    const std::optional<std::string> reply = engine_.poll();
    if (!reply) return std::nullopt;
    to_move_ = go::opponent(to_move_);
    const std::string move = to_lower(reply->substr(0, reply->find('\n')));
    return move == "resign" ? kResign : go::parse_move(move, config_.size).value_or(go::kNoMove);
  }

  void observe(go::Move move) override {
    engine_.ask(
        fmt::format("play {} {}", go::color_name(to_move_), go::format_move(move, config_.size)));
    to_move_ = go::opponent(to_move_);
  }

  std::optional<go::PointSet> dead_stones(const go::Position& /*position*/) override {
    if (!lists("final_status_list")) return std::nullopt;
    go::PointSet dead;
    const std::string reply = engine_.ask("final_status_list dead");
    for (const std::string_view word : split_words(reply)) {
      const go::Move stone = go::parse_move(word, config_.size).value_or(go::kPass);
      if (stone != go::kPass) dead.set(stone);
    }
    return dead;
  }

 private:
  using Kind = search::TimeControl::Kind;

  bool lists(std::string_view command) const { return commands_.contains(command); }
  bool is_timed() const { return config_.time_control.kind != Kind::kNone; }

  // An engine that lacks the commands for this clock is given a stricter one: whole seconds, one
  // period instead of several, and no increment. `time_left` then shows it the time that it gains.
  std::string time_settings() const {
    search::TimeControl control = config_.time_control;
    if (lists("kata-time_settings"))
      return "kata-time_settings " + search::format_time_control(control);
    control.main_time = std::floor(control.main_time);
    control.period_time = std::floor(control.period_time);
    if ((control.has_overtime() ? control.period_time : control.main_time) == 0) {
      throw Error(fmt::format("the engine '{}' takes whole seconds; give a clock of 1 s or more",
                              program_));
    }
    if (control.kind != Kind::kFischer && lists("kgs-time_settings")) {
      return "kgs-time_settings " + search::format_time_control(control);
    }
    return fmt::format("time_settings {} {} {}", control.main_time, control.period_time,
                       control.kind == Kind::kByoYomi ? 1 : control.count);
  }

  std::string program_;
  GtpClient engine_;
  const MatchConfig& config_;
  std::set<std::string, std::less<>> commands_;
  go::Color to_move_ = go::Color::kBlack;
};

}  // namespace

std::unique_ptr<GamePlayer> make_gtp_player(const GtpPlayer& player, const MatchConfig& config) {
  return std::make_unique<GtpGamePlayer>(player, config);
}

}  // namespace kiai::match
