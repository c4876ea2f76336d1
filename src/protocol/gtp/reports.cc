#include "protocol/gtp/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "go/notation.h"
#include "protocol/gtp/commands.h"

namespace kiai::protocol {
namespace {

constexpr std::size_t kSummaryMoves = 10;

std::string format_variation(const search::MoveReport& move, go::BoardSize size) {
  std::string line;
  for (const search::VariationStep& step : move.variation) {
    append_item(line, ' ', go::format_move(step.move, size));
  }
  return line;
}

search::MoveReport unvisited_move(const search::AnalysisReport& report, go::Move move) {
  search::MoveReport entry{.move = move, .stats = report.root, .variation = {{move}}};
  entry.stats.visits = 0;
  entry.stats.weight = 0;
  entry.prior = move == go::kPass ? report.policy.back() : report.policy[move];
  return entry;
}

bool is_filtered_out(go::Move move, go::Color color, std::span<const search::MoveFilter> filters) {
  return std::ranges::any_of(filters, [&](const search::MoveFilter& filter) {
    return filter.color == color && (std::ranges::count(filter.moves, move) > 0) != filter.only;
  });
}

// The `count` likeliest, or as many as there are.
std::vector<search::MoveReport> unvisited_moves(const search::AnalysisReport& report, int count,
                                                std::span<const search::MoveFilter> filters) {
  std::vector<search::MoveReport> moves;
  for (std::size_t i = 0; count > 0 && i < report.policy.size(); ++i) {
    const go::Move move = i + 1 == report.policy.size() ? go::kPass : i;
    if (report.policy[i] < 0 || is_filtered_out(move, report.to_move, filters)) continue;
    if (std::ranges::count(report.moves, move, &search::MoveReport::move) > 0) continue;
    moves.push_back(unvisited_move(report, move));
  }
  std::ranges::sort(moves, {},
                    [](const search::MoveReport& one) { return std::pair(-one.prior, one.move); });
  if (std::ssize(moves) > count) moves.resize(std::max(count, 0));
  return moves;
}

// Builds one line, in the view that the settings ask for.
class InfoLine {
 public:
  InfoLine(const engine::Session& session, go::Color to_move, const InfoFormat& format)
      : size_(session.position().size()),
        sign_(engine::view_sign(session.settings().engine.perspective, to_move)),
        format_(format) {}

  // The variation comes last unless more is asked for, since some clients take all that follows it
  // for moves.
  void add_move(const search::MoveReport& move) {
    add("info move", go::format_move(move.move, size_));
    add("visits", move.stats.visits);
    if (format_.is_katago) {
      add_katago_fields(move);
    } else {
      add("winrate", ten_thousandths(rate(move.stats.win_rate)));
      add("prior", ten_thousandths(move.prior));
      add("lcb", ten_thousandths(rate(move.win_rate_bound)));
    }
    add("order", order_++);
    add("pv", format_variation(move, size_));
    if (format_.variation_visits) add_steps("pvVisits", move, &search::VariationStep::visits);
    if (format_.variation_edge_visits)
      add_steps("pvEdgeVisits", move, &search::VariationStep::edge_visits);
    if (format_.move_ownership) add_board("movesOwnership", move.stats.ownership, sign_);
    if (format_.move_ownership_stdev) {
      add_board("movesOwnershipStdev", move.stats.ownership_stdev, 1);
    }
  }

  void add_root(const search::AnalysisReport& report) {
    if (format_.root_info) {
      const float value_error = report.raw.value_error;
      add("rootInfo visits", report.root.visits);
      add_stats(report.root);
      add_real("weight", report.root.weight);
      add_real("rawStWrError",
               value_error == net::Prediction::kAbsent ? value_error : value_error / 2);
      add_real("rawStScoreError", report.raw.score_error);
      add_real("rawVarTimeLeft", report.raw.variance_time);
    }
    if (format_.ownership) add_board("ownership", report.root.ownership, sign_);
    if (format_.ownership_stdev) add_board("ownershipStdev", report.root.ownership_stdev, 1);
  }

  int moves() const { return order_; }
  const std::string& text() const { return text_; }

 private:
  static int ten_thousandths(float share) {
    return std::lround(std::clamp(share, 0.0F, 1.0F) * 1e4);
  }
  float rate(float win_rate) const { return sign_ > 0 ? win_rate : 1 - win_rate; }

  template <class Value>
  void add(std::string_view key, const Value& value) {
    append_item(text_, ' ', fmt::format("{} {}", key, value));
  }

  void add_real(std::string_view key, float value) {
    if (value == 0) value = 0;  // Not minus zero.
    add(key, format_.shows_points ? fmt::format("{:#.6g}", value) : fmt::format("{:.6g}", value));
  }

  void add_stats(const search::NodeStats& stats) {
    add_real("utility", sign_ * stats.utility);
    add_real("winrate", rate(stats.win_rate));
    add_real("scoreMean", sign_ * stats.lead);
    add_real("scoreStdev", stats.score_stdev);
    add_real("scoreLead", sign_ * stats.lead);
    add_real("scoreSelfplay", sign_ * stats.score);
  }

  void add_katago_fields(const search::MoveReport& move) {
    add("edgeVisits", move.edge_visits);
    add_stats(move.stats);
    add_real("prior", move.prior);
    if (format_.no_result) add_real("noResultValue", move.stats.no_result);
    add_real("lcb", rate(move.win_rate_bound));
    add_real("utilityLcb", sign_ * move.utility_bound);
    add_real("weight", move.stats.weight);
  }

  void add_steps(std::string_view key, const search::MoveReport& move,
                 std::int64_t search::VariationStep::* count) {
    append_item(text_, ' ', key);
    for (const search::VariationStep& step : move.variation)
      text_ += fmt::format(" {}", step.*count);
  }

  // Clients count on a value for every point, even from a net without any.
  void add_board(std::string_view key, std::span<const float> values, int sign) {
    append_item(text_, ' ', key);
    for (go::Point point = 0; point < size_.area(); ++point) {
      fmt::format_to(std::back_inserter(text_), " {:.4f}",
                     values.empty() ? 0 : sign * values[point]);
    }
  }

  go::BoardSize size_;
  int sign_;
  const InfoFormat& format_;
  int order_ = 0;
  std::string text_;
};

}  // namespace

std::string format_info_line(const engine::Session& session, const search::AnalysisReport& report,
                             const InfoFormat& format,
                             std::span<const search::MoveFilter> filters) {
  if (report.root.visits == 0) return "";
  const int missing = format.min_moves - static_cast<int>(report.moves.size());
  const std::vector<search::MoveReport> unvisited = unvisited_moves(report, missing, filters);
  InfoLine line(session, report.to_move, format);
  for (const std::vector<search::MoveReport>* moves : {&report.moves, &unvisited}) {
    for (const search::MoveReport& move : *moves) {
      if (line.moves() < format.max_moves) line.add_move(move);
    }
  }
  if (line.moves() > 0) line.add_root(report);
  return line.text();
}

std::string format_leela_summary(const search::AnalysisReport& report, go::BoardSize size) {
  const auto percent = [](float share) { return 100 * std::clamp(share, 0.0F, 1.0F); };
  std::string lines;
  for (std::size_t i = 0; i < std::min(report.moves.size(), kSummaryMoves); ++i) {
    const search::MoveReport& move = report.moves[i];
    lines += fmt::format("{:>4} -> {:7} (V: {:5.2f}%) (LCB: {:5.2f}%) (N: {:5.2f}%) PV: {}\n",
                         go::format_move(move.move, size), move.stats.visits,
                         percent(move.stats.win_rate), percent(move.win_rate_bound),
                         percent(move.prior), format_variation(move, size));
  }
  return lines + fmt::format("{} visits, {} nodes, {} playouts, {:.0f} n/s", report.root.visits,
                             report.nodes, report.playouts,
                             report.playouts / std::max(report.seconds, 1e-3));
}

std::string format_outlook(const engine::Session& session, const engine::Decision& decision) {
  const search::AnalysisReport& report = decision.report;
  const auto found = std::ranges::find(report.moves, decision.move, &search::MoveReport::move);
  const search::MoveReport move =
      found != report.moves.end() ? *found : unvisited_move(report, decision.move);
  const int sign = engine::view_sign(session.settings().engine.perspective, report.to_move);
  return fmt::format("Visits {} Winrate {:.2f}% ScoreLead {:.1f} ScoreStdev {:.1f} PV {}",
                     report.root.visits, 50 + sign * (100 * move.stats.win_rate - 50),
                     sign * move.stats.lead, move.stats.score_stdev,
                     format_variation(move, session.position().size()));
}

}  // namespace kiai::protocol
