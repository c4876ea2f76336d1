#include "protocol/analysis/reply.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <vector>

#include "go/notation.h"

namespace kiai::protocol {
namespace {

// Its numbers are floats, which print with half the digits of doubles.
using ReplyJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                       std::int64_t, std::uint64_t, float>;

// JSON has no NaN.
float finite_or_zero(float value) { return std::isfinite(value) ? value : 0; }

template <class Items, class Convert>
ReplyJson array_of(const Items& items, Convert convert) {
  ReplyJson::array_t array;
  array.reserve(items.size());
  for (const auto& item : items) array.emplace_back(convert(item));
  return array;
}

class TurnWriter {
 public:
  TurnWriter(const Query& query, const search::AnalysisReport& report,
             const std::optional<backend::RawOutput>& human)
      : parts_(query.parts),
        size_(query.start.position().size()),
        report_(report),
        human_(human),
        sign_(static_cast<float>(engine::view_sign(query.settings.perspective, report.to_move))) {}

  // Adds the members that follow `turnNumber`.
  void add_to(ReplyJson& turn) const {
    int order = 0;
    turn["moveInfos"] = array_of(
        report_.moves, [&](const search::MoveReport& move) { return move_info(move, order++); });
    turn["rootInfo"] = root_info();
    add_ownership(turn, report_.root, parts_.ownership, parts_.ownership_stdev);
    if (parts_.policy) turn["policy"] = array_of(report_.policy, finite_or_zero);
    if (parts_.policy && human_) turn["humanPolicy"] = array_of(human_->policy, finite_or_zero);
  }

 private:
  static void put(ReplyJson& object, const char* key, float value) {
    object[key] = finite_or_zero(value);
  }

  static float stdev_of(const net::Prediction& raw) {
    return std::sqrt(std::max(raw.score_square - raw.score * raw.score, 0.0F));
  }

  float seen_rate(float win_rate) const { return sign_ > 0 ? win_rate : 1 - win_rate; }

  void add_stats(ReplyJson& info, const search::NodeStats& stats) const {
    info["visits"] = stats.visits;
    put(info, "weight", stats.weight);
    put(info, "winrate", seen_rate(stats.win_rate));
    put(info, "scoreLead", sign_ * stats.lead);
    put(info, "scoreSelfplay", sign_ * stats.score);
    put(info, "scoreStdev", stats.score_stdev);
    put(info, "utility", sign_ * stats.utility);
  }

  void add_ownership(ReplyJson& info, const search::NodeStats& stats, bool with_mean,
                     bool with_stdev) const {
    // A reply can hold 130,000 of these, so they get only four decimals.
    const auto rounded = [](float value) {
      return std::round(1e4F * finite_or_zero(value)) / 1e4F;
    };
    if (with_mean) {
      info["ownership"] =
          array_of(stats.ownership, [&](float mean) { return rounded(sign_ * mean); });
    }
    if (with_stdev) info["ownershipStdev"] = array_of(stats.ownership_stdev, rounded);
  }

  ReplyJson move_info(const search::MoveReport& move, int order) const {
    ReplyJson info{{"move", go::format_move(move.move, size_)},
                   {"order", order},
                   {"edgeVisits", move.edge_visits}};
    add_stats(info, move.stats);
    put(info, "edgeWeight", move.edge_weight);
    put(info, "scoreMean", sign_ * move.stats.lead);
    put(info, "prior", move.prior);
    put(info, "lcb", seen_rate(move.win_rate_bound));
    put(info, "utilityLcb", sign_ * move.utility_bound);
    put(info, "playSelectionValue", move.merit);
    if (parts_.no_result) put(info, "noResultValue", move.stats.no_result);
    if (human_) {
      put(info, "humanPrior", human_->policy[move.move == go::kPass ? size_.area() : move.move]);
    }
    using Step = search::VariationStep;
    info["pv"] = array_of(move.variation,
                          [&](const Step& step) { return go::format_move(step.move, size_); });
    if (parts_.variation_visits) {
      info["pvVisits"] = array_of(move.variation, [](const Step& step) { return step.visits; });
      info["pvEdgeVisits"] =
          array_of(move.variation, [](const Step& step) { return step.edge_visits; });
    }
    add_ownership(info, move.stats, parts_.move_ownership, parts_.move_ownership_stdev);
    return info;
  }

  // It has no `thisHash`, which Ogatak would compare with its own copy of KataGo's hash.
  ReplyJson root_info() const {
    const net::Prediction& raw = report_.raw;
    ReplyJson info{{"currentPlayer", report_.to_move == go::Color::kBlack ? "B" : "W"}};
    add_stats(info, report_.root);
    put(info, "rawWinrate", seen_rate((1 + raw.value()) / 2));
    put(info, "rawLead", sign_ * raw.lead);
    put(info, "rawScoreSelfplay", sign_ * raw.score);
    put(info, "rawScoreSelfplayStdev", stdev_of(raw));
    put(info, "rawNoResultProb", raw.no_result);
    put(info, "rawStWrError", raw.value_error / 2);
    put(info, "rawStScoreError", raw.score_error);
    put(info, "rawVarTimeLeft", raw.variance_time);
    if (human_) {
      put(info, "humanWinrate", seen_rate((1 + human_->prediction.value()) / 2));
      put(info, "humanScoreMean", sign_ * human_->prediction.score);
      put(info, "humanScoreStdev", stdev_of(human_->prediction));
    }
    return info;
  }

  const ReplyParts& parts_;
  go::BoardSize size_;
  const search::AnalysisReport& report_;
  const std::optional<backend::RawOutput>& human_;
  float sign_;
};

std::string json_line(const ReplyJson& value) {
  return value.dump(-1, ' ', false, ReplyJson::error_handler_t::replace);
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
  auto entries = ReplyJson::array();
  for (const backend::Model& model : models) {
    entries.push_back({{"name", model.name},
                       {"internalName", model.name},
                       {"usesHumanSLProfile", model.codec->traits().takes_profile}});
  }
  return json_line(entries);
}

std::string format_turn(const Query& query, int turn, const search::AnalysisReport& report,
                        const std::optional<backend::RawOutput>& human, bool is_during_search) {
  ReplyJson reply{{"id", query.id}, {"isDuringSearch", is_during_search}, {"turnNumber", turn}};
  TurnWriter(query, report, human).add_to(reply);
  return json_line(reply);
}

std::string format_unsearched_turn(const Query& query, int turn) {
  return json_line(
      {{"id", query.id}, {"isDuringSearch", false}, {"turnNumber", turn}, {"noResults", true}});
}

}  // namespace kiai::protocol
