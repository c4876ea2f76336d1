#include "experiment/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace kiai::experiment {
namespace {

using ReportJson = nlohmann::ordered_json;

std::string markdown_text(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~$@:";
  std::string escaped;
  for (const char c : text) {
    if (kMarkup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return escaped;
}

std::string format_interval(match::EloDifference difference) {
  if (difference.margin == 0) return "0";
  return fmt::format("{:+} ± {:.0f}", std::lround(difference.elo), difference.margin);
}

std::string table_line(const ExperimentResults::Row& row, bool has_anchors) {
  std::vector<std::string> changes;
  for (const auto& [name, value] : row.variant.changes) {
    changes.push_back(markdown_text(fmt::format("{} = {}", name, value)));
  }
  std::vector<std::string> seeds;
  double games = 0;
  double steps = 0;
  double seconds = 0;
  const auto count = static_cast<double>(row.runs.size());
  for (const ExperimentResults::Run& run : row.runs) {
    seeds.push_back(fmt::format("{:+}", std::lround(run.elo)));
    games += static_cast<double>(run.cost.games) / count;
    steps += static_cast<double>(run.cost.steps) / count;
    seconds += run.cost.seconds / count;
  }
  if (row.failed_runs > 0) seeds.push_back(fmt::format("{} failed", row.failed_runs));

  const std::string rating = row.runs.empty() ? "" : format_interval(row.rating);
  return fmt::format("| {} | {} | {} | {} |{} {} | {} | {} | {} |\n",
                     markdown_text(row.variant.name), fmt::join(changes, ", "),
                     row.gain ? format_interval(*row.gain) : "", describe_finding(row.finding),
                     has_anchors ? " " + rating + " |" : "", fmt::join(seeds, ", "),
                     format_count(games), format_count(steps), format_duration(seconds));
}

ReportJson interval_json(match::EloDifference difference) {
  return {{"elo", difference.elo},
          {"low", difference.elo - difference.margin},
          {"high", difference.elo + difference.margin}};
}

ReportJson row_json(const ExperimentResults::Row& row) {
  ReportJson runs = ReportJson::array();
  for (const ExperimentResults::Run& run : row.runs) {
    runs.push_back({{"seed", run.seed},
                    {"elo", run.elo},
                    {"games", run.cost.games},
                    {"steps", run.cost.steps},
                    {"seconds", run.cost.seconds},
                    {"net_sha256", run.cost.net_sha256}});
  }
  return {{"name", row.variant.name},
          {"changes", row.variant.changes},
          {"result", describe_finding(row.finding)},
          {"gain", row.gain ? interval_json(*row.gain) : ReportJson()},
          {"rating", row.runs.empty() ? ReportJson() : interval_json(row.rating)},
          {"runs", runs},
          {"failed_runs", row.failed_runs}};
}

}  // namespace

std::string experiment_table(const ExperimentResults& results) {
  const bool has_anchors = !results.anchors.empty();
  std::string table = fmt::format(
      "| Variant | Changes | Elo gain | Result |{} Elo by seed | Games | Steps | Time |\n"
      "|---|---|---|---|{}---|---|---|---|\n",
      has_anchors ? " Elo |" : "", has_anchors ? "---|" : "");
  for (const ExperimentResults::Row& row : results.rows) table += table_line(row, has_anchors);
  for (const ExperimentResults::Anchor& anchor : results.anchors) {
    table += fmt::format("| {} | | | anchor | {} | | | | |\n", markdown_text(anchor.name),
                         format_interval(anchor.rating));
  }
  return fmt::format("{}\n{} Intervals are 95%, and include the spread between seeds.\n", table,
                     results.conditions);
}

std::string experiment_json(const ExperimentResults& results) {
  ReportJson json{{"format", "kiai-experiment"},
                  {"version", 1},
                  {"games", results.games},
                  {"variants", ReportJson::array()},
                  {"anchors", ReportJson::array()}};
  for (const ExperimentResults::Row& row : results.rows) json["variants"].push_back(row_json(row));
  for (const ExperimentResults::Anchor& anchor : results.anchors) {
    json["anchors"].push_back({{"name", anchor.name}, {"rating", interval_json(anchor.rating)}});
  }
  return json.dump(2) + '\n';
}

}  // namespace kiai::experiment
