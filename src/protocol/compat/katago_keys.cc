#include "protocol/compat/katago_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text/text.h"
#include "go/notation.h"

namespace kiai::protocol {
namespace {

// How a number in KataGo's units becomes ours, if it is in range, and back.
struct Unit {
  std::string_view accepts;
  std::optional<double> (*to_ours)(double);
  double (*to_katago)(double);
};

constexpr std::optional<double> only_if(bool is_valid, double value) {
  return is_valid ? std::optional(value) : std::nullopt;
}

// KataGo writes "no limit" as these, where our options take 0 for none.
constexpr double kEndlessCount = 0x1p50;
constexpr double kEndlessSeconds = 1e20;

constexpr Unit kCountLimit{"a whole number of 1 or more",
                           [](double n) { return only_if(n >= 1, n >= kEndlessCount ? 0 : n); },
                           [](double n) { return n == 0 ? kEndlessCount : n; }};
// Here 0 would mean a move's limit.
constexpr Unit kPonderLimit{kCountLimit.accepts, [](double n) { return only_if(n >= 1, n); },
                            kCountLimit.to_katago};
constexpr Unit kTimeLimit{
    "0 or more seconds",
    [](double s) { return only_if(s >= 0, s >= kEndlessSeconds ? 0 : std::max(s, 1e-6)); },
    [](double s) { return s == 0 ? kEndlessSeconds : s; }};
constexpr Unit kValueAsWinRate{"a number from -1 to 1",
                               [](double value) { return only_if(true, (value + 1) / 2); },
                               [](double win_rate) { return 2 * win_rate - 1; }};
constexpr Unit kMovesAfterTheFirst{"a whole number from 1 to 1000",
                                   [](double n) { return only_if(n >= 1, n + 1); },
                                   [](double n) { return n - 1; }};

struct KataGoKey {
  std::string_view name;
  std::string_view option;
  const Unit* unit = nullptr;  // Null if a value means the same to both.
};

// Where a key is listed twice, it stands for the first option that the engine has.
constexpr auto kKataGoKeys = std::to_array<KataGoKey>({
    {"rules", "rules"},
    {"koRule", "ko"},
    {"scoringRule", "scoring"},
    {"taxRule", "tax"},
    {"multiStoneSuicideLegal", "suicide"},
    {"hasButton", "button"},
    {"whiteHandicapBonus", "handicap-bonus"},
    {"friendlyPassOk", "friendly-pass"},
    {"ignoreGTPAndForceKomi", "forced-komi"},
    {"defaultBoardSize", "size"},

    {"maxVisits", "visits", &kCountLimit},
    {"maxPlayouts", "playouts", &kCountLimit},
    {"maxTime", "seconds", &kTimeLimit},
    {"numSearchThreads", "max-threads"},
    {"numSearchThreadsPerAnalysisThread", "max-threads"},
    {"numAnalysisThreads", "analyses"},
    {"ponderingEnabled", "ponder"},
    {"maxVisitsPondering", "ponder-visits", &kPonderLimit},
    {"maxPlayoutsPondering", "ponder-playouts", &kCountLimit},
    {"maxTimePondering", "ponder-seconds"},
    {"lagBuffer", "lag"},
    {"searchFactorAfterOnePass", "effort-after-pass"},
    {"searchFactorAfterTwoPass", "effort-after-two-passes"},
    {"searchFactorWhenWinning", "effort-when-winning"},
    {"searchFactorWhenWinningThreshold", "winning-above", &kValueAsWinRate},

    {"allowResignation", "resign"},
    {"resignThreshold", "resign-below", &kValueAsWinRate},
    {"resignConsecTurns", "resign-turns"},
    {"resignMinScoreDifference", "resign-margin"},
    {"resignMinMovesPerBoardArea", "resign-after"},
    {"chosenMoveTemperature", "temperature"},
    {"chosenMoveTemperatureEarly", "early-temperature"},
    {"chosenMoveTemperatureHalflife", "temperature-half-life"},
    {"chosenMoveTemperatureOnlyBelowProb", "temperature-below"},
    {"humanSLProfile", "human-profile"},
    {"humanSLChosenMoveProp", "human-share"},
    {"humanSLChosenMoveIgnorePass", "human-ignore-pass"},
    {"humanSLChosenMovePiklLambda", "human-tolerance"},
    {"humanSLRootExploreProbWeightless", "human-exploration"},
    {"humanSLCpuctExploration", "human-cpuct"},
    {"humanSLCpuctPermanent", "human-cpuct-growth"},
    {"playoutDoublingAdvantage", "playout-advantage"},
    {"playoutDoublingAdvantagePla", "advantaged"},
    {"dynamicPlayoutDoublingAdvantageCapPerOppLead", "handicap-play"},

    {"reportAnalysisWinratesAs", "perspective"},
    {"analysisPVLen", "pv-length", &kMovesAfterTheFirst},
    {"analysisWideRootNoise", "wide-root-noise"},
    {"wideRootNoise", "move-root-noise"},
    {"wideRootNoise", "wide-root-noise"},
    {"analysisIgnorePreRootHistory", "analysis-ignore-history"},
    {"ogsChatToStderr", "chat"},
    {"warnUnusedFields", "warn-unused"},

    {"conservativePass", "conservative-pass"},
    {"ignorePreRootHistory", "ignore-history"},
    {"policyOptimism", "optimism"},
    {"rootPolicyOptimism", "root-optimism"},
    {"cpuctExploration", "cpuct"},
    {"cpuctExplorationLog", "cpuct-growth"},
    {"cpuctUtilityStdevScale", "cpuct-spread"},
    {"fpuReductionMax", "fpu-reduction"},
    {"rootFpuReductionMax", "root-fpu-reduction"},
    {"rootPolicyTemperature", "root-temperature"},
    {"dynamicScoreUtilityFactor", "score-weight"},
    {"staticScoreUtilityFactor", "static-score-weight"},
    {"useLcbForSelection", "lcb-choice"},
    {"lcbStdevs", "lcb-stdevs"},
    {"valueWeightExponent", "value-weighting"},
    {"subtreeValueBiasFactor", "subtree-bias"},
    {"useUncertainty", "uncertainty"},
    {"useGraphSearch", "transpositions"},
    {"nnForcedSymmetry", "symmetry"},
});

const Option* option_of(const Options& options, const KataGoKey& key) {
  const auto found = std::ranges::find(options.all(), key.option, &Option::name);
  return found == options.all().end() ? nullptr : &*found;
}

// Null unless it stands for one of `options`.
const KataGoKey* find_key(const Options& options, std::string_view name) {
  const std::string wanted = to_lower(name);
  const auto found = std::ranges::find_if(kKataGoKeys, [&](const KataGoKey& key) {
    return key.name.size() == name.size() && to_lower(key.name) == wanted &&
           option_of(options, key) != nullptr;
  });
  return found != kKataGoKeys.end() ? &*found : nullptr;
}

// KataGo also writes B and W, and E for neither.
std::string player_in_full(std::string_view value) {
  if (const std::optional<go::Color> color = go::parse_color(value))
    return std::string(go::color_name(*color));
  return to_lower(value) == "e" ? "mover" : std::string(value);
}

std::optional<std::string> in_our_units(const KataGoKey& key, const Option& option,
                                        std::string_view value) {
  const std::optional<double> number = parse_number<double>(value);
  // KataGo has a number for some things that are switches here.
  if (number && option.kind == Option::Kind::kFlag) return *number > 0 ? "true" : "false";
  if (key.option == "perspective" || key.option == "advantaged") return player_in_full(value);
  if (key.unit == nullptr) return std::string(value);
  const std::optional<double> ours = number ? key.unit->to_ours(*number) : std::nullopt;
  return ours ? std::optional(fmt::format("{}", *ours)) : std::nullopt;
}

}  // namespace

bool set_katago_key(const Options& options, std::string_view key, std::string_view value) {
  const KataGoKey* known = find_key(options, key);
  if (known == nullptr) return false;
  const Option& option = *option_of(options, *known);
  const std::optional<std::string> ours = in_our_units(*known, option, trim(value));
  if (ours && option.parse(*ours)) return true;
  throw UsageError(fmt::format("{} cannot be '{}'; give {}", known->name, value,
                               known->unit != nullptr ? known->unit->accepts : option.accepts));
}

std::optional<std::string> get_katago_key(const Options& options, std::string_view key) {
  const KataGoKey* known = find_key(options, key);
  if (known == nullptr) return std::nullopt;
  std::string ours = option_of(options, *known)->show();
  if (known->option == "advantaged") return ours == "black" ? "B" : ours == "white" ? "W" : "E";
  if (known->unit == nullptr) return ours;
  // Counts need all their digits; a fraction would only show the conversion's rounding.
  const double theirs = known->unit->to_katago(parse_number<double>(ours).value_or(0));
  return fmt::format("{:.{}g}", theirs, theirs >= 1 ? 16 : 6);
}

std::vector<std::string_view> list_katago_keys(const Options& options) {
  std::vector<std::string_view> names;
  for (const KataGoKey& key : kKataGoKeys) {
    if (find_key(options, key.name) == &key) names.push_back(key.name);
  }
  return names;
}

}  // namespace kiai::protocol
