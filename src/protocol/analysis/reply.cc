#include "protocol/analysis/reply.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "base/text/json.h"
#include "go/notation.h"

namespace kiai::protocol {
namespace {

// A reply can hold 130,000 numbers ten times a second, so it is written straight into one string.
class TurnWriter {
 public:
  TurnWriter(const Query& query, const search::AnalysisReport& report,
             const std::optional<backend::RawOutput>& human)
      : parts_(query.parts),
        size_(query.start.position().size()),
        report_(report),
        human_(human),
        sign_(static_cast<float>(engine::view_sign(query.settings.perspective, report.to_move))) {}

  // The members that follow `turnNumber`.
  std::string write() && {
    int order = 0;
    list("moveInfos", report_.moves,
         [&](const search::MoveReport& move) { move_info(move, order++); });
    root_info();
    ownership(report_.root, parts_.ownership, parts_.ownership_stdev);
    const auto share = [&](float value) { append("{:.6g}", finite(value)); };
    if (parts_.policy) list("policy", report_.policy, share);
    if (parts_.policy && human_) list("humanPolicy", human_->policy, share);
    return std::move(text_);
  }

 private:
  // JSON has no NaN.
  static float finite(float value) { return std::isfinite(value) ? value : 0; }

  static float stdev_of(const net::Prediction& raw) {
    return std::sqrt(std::max(raw.score_square - raw.score * raw.score, 0.0F));
  }

  float seen_rate(float win_rate) const { return sign_ > 0 ? win_rate : 1 - win_rate; }

  template <class... Values>
  void append(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

  void number(std::string_view key, float value) { append(R"(,"{}":{})", key, finite(value)); }

  template <class Items, class Write>
  void list(std::string_view key, const Items& items, Write write_item) {
    append(R"(,"{}":[)", key);
    for (const auto& item : items) {
      if (text_.back() != '[') text_ += ',';
      write_item(item);
    }
    text_ += ']';
  }

  void stats(const search::NodeStats& stats) {
    append(R"(,"visits":{})", stats.visits);
    number("weight", stats.weight);
    number("winrate", seen_rate(stats.win_rate));
    number("scoreLead", sign_ * stats.lead);
    number("scoreSelfplay", sign_ * stats.score);
    number("scoreStdev", stats.score_stdev);
    number("utility", sign_ * stats.utility);
  }

  void ownership(const search::NodeStats& stats, bool with_mean, bool with_stdev) {
    const auto point = [&](float value) { append("{:.4f}", finite(value)); };
    if (with_mean) list("ownership", stats.ownership, [&](float mean) { point(sign_ * mean); });
    if (with_stdev) list("ownershipStdev", stats.ownership_stdev, point);
  }

  void move_info(const search::MoveReport& move, int order) {
    append(R"({{"move":"{}","order":{},"edgeVisits":{})", go::format_move(move.move, size_), order,
           move.edge_visits);
    stats(move.stats);
    number("edgeWeight", move.edge_weight);
    number("scoreMean", sign_ * move.stats.lead);
    number("prior", move.prior);
    number("lcb", seen_rate(move.win_rate_bound));
    number("utilityLcb", sign_ * move.utility_bound);
    number("playSelectionValue", move.merit);
    if (parts_.no_result) number("noResultValue", move.stats.no_result);
    if (human_)
      number("humanPrior", human_->policy[move.move == go::kPass ? size_.area() : move.move]);
    list("pv", move.variation, [&](const search::VariationStep& step) {
      append(R"("{}")", go::format_move(step.move, size_));
    });
    if (parts_.variation_visits) {
      list("pvVisits", move.variation,
           [&](const search::VariationStep& step) { append("{}", step.visits); });
      list("pvEdgeVisits", move.variation,
           [&](const search::VariationStep& step) { append("{}", step.edge_visits); });
    }
    ownership(move.stats, parts_.move_ownership, parts_.move_ownership_stdev);
    text_ += '}';
  }

  // Without `thisHash`: Ogatak would hold it against its own copy of KataGo's hash.
  void root_info() {
    const net::Prediction& raw = report_.raw;
    append(R"(,"rootInfo":{{"currentPlayer":"{}")",
           report_.to_move == go::Color::kBlack ? 'B' : 'W');
    stats(report_.root);
    number("rawWinrate", seen_rate((1 + raw.value()) / 2));
    number("rawLead", sign_ * raw.lead);
    number("rawScoreSelfplay", sign_ * raw.score);
    number("rawScoreSelfplayStdev", stdev_of(raw));
    number("rawNoResultProb", raw.no_result);
    number("rawStWrError", raw.value_error / 2);
    number("rawStScoreError", raw.score_error);
    number("rawVarTimeLeft", raw.variance_time);
    if (human_) {
      number("humanWinrate", seen_rate((1 + human_->prediction.value()) / 2));
      number("humanScoreMean", sign_ * human_->prediction.score);
      number("humanScoreStdev", stdev_of(human_->prediction));
    }
    text_ += '}';
  }

  const ReplyParts& parts_;
  go::BoardSize size_;
  const search::AnalysisReport& report_;
  const std::optional<backend::RawOutput>& human_;
  float sign_;
  std::string text_;
};

std::string json_line(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string format_notice(const char* kind, std::string_view id, std::string_view field,
                          std::string_view text) {
  return json_line({{kind, text}, {"field", field}, {"id", id}});
}

}  // namespace

std::string format_error(std::string_view text) { return json_line({{"error", text}}); }

std::string format_error(std::string_view id, std::string_view field, std::string_view text) {
  return format_notice("error", id, field, text);
}

std::string format_warning(std::string_view id, std::string_view field, std::string_view text) {
  return format_notice("warning", id, field, text);
}

std::string format_models(std::span<const backend::Model> models) {
  auto entries = nlohmann::ordered_json::array();
  for (const backend::Model& model : models) {
    entries.push_back({{"name", model.name},
                       {"internalName", model.name},
                       {"usesHumanSLProfile", model.codec->traits().takes_profile}});
  }
  return json_line(entries);
}

std::string format_turn(const Query& query, int turn, const search::AnalysisReport& report,
                        const std::optional<backend::RawOutput>& human, bool is_during_search) {
  return fmt::format(R"({{"id":{},"isDuringSearch":{},"turnNumber":{}{}}})", json_quote(query.id),
                     is_during_search, turn, TurnWriter(query, report, human).write());
}

std::string format_unsearched_turn(const Query& query, int turn) {
  return json_line(
      {{"id", query.id}, {"isDuringSearch", false}, {"turnNumber", turn}, {"noResults", true}});
}

}  // namespace kiai::protocol
