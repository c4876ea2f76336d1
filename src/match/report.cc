#include "match/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace kiai::match {
namespace {

using Json = nlohmann::ordered_json;

std::string describe(const GameTally& tally) {
  return fmt::format("{} won, {} lost, {} drawn", tally.wins, tally.losses, tally.draws);
}

Json json_of(const GameTally& tally) {
  return {{"games", tally.games()},
          {"wins", tally.wins},
          {"losses", tally.losses},
          {"draws", tally.draws}};
}

double score_share(const GameTally& tally) {
  return tally.games() > 0 ? (tally.wins + tally.draws / 2.0) / tally.games() : 0.5;
}

// The Elo interval as shares of the points. That interval never reaches 0% or 100%, so it is
// widened to hold the score of a clean sweep.
std::pair<double, double> share_interval(const GameTally& tally) {
  const EloEstimate estimate = estimate_elo(tally);
  return {std::min(expected_score(estimate.low), score_share(tally)),
          std::max(expected_score(estimate.high), score_share(tally))};
}

double seconds_a_move(Thinking thinking) { return thinking.seconds / std::max(thinking.moves, 1); }

const char* verdict_name(Sprt::Verdict verdict) {
  if (verdict == Sprt::Verdict::kUndecided) return "undecided";
  return verdict == Sprt::Verdict::kElo0 ? "H0" : "H1";
}

}  // namespace

void MatchReport::add(const MatchGame& game) {
  total.add(game.first_player_outcome);
  (game.first_is_black() ? as_black : as_white).add(game.first_player_outcome);
  distinct_games += static_cast<int>(game.is_distinct);
  for (const int side : {0, 1}) {
    thinking[side].moves += game.thinking[side].moves;
    thinking[side].seconds += game.thinking[side].seconds;
  }
  const int loser = game.first_player_outcome < 0 ? 0 : 1;
  time_losses[loser] += static_cast<int>(game.is_lost_on_time());
  forfeits[loser] += static_cast<int>(game.result.ends_with("+F"));
}

std::string MatchReport::to_line() const {
  const EloEstimate estimate = estimate_elo(total);
  return fmt::format("{}; Elo {:+.0f} (95%: {:+.0f} to {:+.0f})", describe(total), estimate.elo,
                     estimate.low, estimate.high);
}

std::string MatchReport::to_text() const {
  std::string text = fmt::format(
      "A           {}\nB           {}\ngames       {}, {} distinct, seed {}\n"
      "A as Black  {}\nA as White  {}\nA in all    {}",
      first_name, second_name, total.games(), distinct_games, seed, describe(as_black),
      describe(as_white), to_line());
  const auto [low, high] = share_interval(total);
  text += fmt::format("\nA's score   {:.1f}% (95%: {:.1f}% to {:.1f}%)", 100 * score_share(total),
                      100 * low, 100 * high);
  for (const int side : {0, 1}) {
    text +=
        fmt::format("\n{}'s moves   {:.3f} s each; {} lost on time, {} by an illegal move",
                    "AB"[side], seconds_a_move(thinking[side]), time_losses[side], forfeits[side]);
  }
  if (sprt) {
    text += fmt::format("\nSPRT        H0 {:+} Elo, H1 {:+} Elo: LLR {:+.2f} of {:.2f}, verdict {}",
                        sprt->elo0, sprt->elo1, sprt->log_likelihood_ratio(total), Sprt::kBound,
                        verdict_name(sprt->verdict(total)));
  }
  return text;
}

std::string MatchReport::to_json() const {
  const EloEstimate estimate = estimate_elo(total);
  Json json = {{"a", first_name}, {"b", second_name}, {"seed", seed}};
  json.update(json_of(total));
  json["distinct_games"] = distinct_games;
  json["as_black"] = json_of(as_black);
  json["as_white"] = json_of(as_white);
  json["elo"] = estimate.elo;
  json["elo_low"] = estimate.low;
  json["elo_high"] = estimate.high;
  json["score"] = score_share(total);
  json["score_low"] = share_interval(total).first;
  json["score_high"] = share_interval(total).second;
  json["seconds_a_move"] = {{"a", seconds_a_move(thinking[0])}, {"b", seconds_a_move(thinking[1])}};
  json["time_losses"] = {{"a", time_losses[0]}, {"b", time_losses[1]}};
  json["forfeits"] = {{"a", forfeits[0]}, {"b", forfeits[1]}};
  if (sprt) {
    json["sprt"] = {{"elo0", sprt->elo0},
                    {"elo1", sprt->elo1},
                    {"llr", sprt->log_likelihood_ratio(total)},
                    {"bound", Sprt::kBound},
                    {"verdict", verdict_name(sprt->verdict(total))}};
  }
  // Names are paths and commands, which need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kiai::match
