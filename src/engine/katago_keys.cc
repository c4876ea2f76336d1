#include "engine/katago_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "go/notation.h"

namespace kiai {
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

// KataGo writes "no limit" as these, where we write 0.
constexpr double kEndlessCount = 0x1p50;
constexpr double kEndlessSeconds = 1e20;

constexpr Unit kCountLimit{"a whole number of 1 or more",
                           [](double n) { return only_if(n >= 1, n >= kEndlessCount ? 0 : n); },
                           [](double n) { return n == 0 ? kEndlessCount : n; }};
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
    {"numSearchThreads", "threads"},
    {"numSearchThreadsPerAnalysisThread", "threads"},
    {"numAnalysisThreads", "analyses"},
    {"ponderingEnabled", "ponder"},
    {"maxVisitsPondering", "ponder-visits", &kCountLimit},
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
    {"humanSLProfile", "human-profile"},
    {"humanSLChosenMoveProp", "human-share"},
    {"playoutDoublingAdvantage", "playout-advantage"},
    {"playoutDoublingAdvantagePla", "advantaged"},
    {"dynamicPlayoutDoublingAdvantageCapPerOppLead", "handicap-play"},

    {"reportAnalysisWinratesAs", "perspective"},
    {"analysisPVLen", "pv-length", &kMovesAfterTheFirst},
    {"analysisWideRootNoise", "wide-root-noise"},
    {"wideRootNoise", "wide-root-noise"},
    {"ogsChatToStderr", "chat"},
    {"warnUnusedFields", "warn-unused"},

    {"conservativePass", "conservative-pass"},
    {"ignorePreRootHistory", "ignore-history"},
    {"policyOptimism", "optimism"},
    {"rootPolicyOptimism", "root-optimism"},
    {"cpuctExploration", "cpuct"},
    {"cpuctExplorationLog", "cpuct-growth"},
    {"fpuReductionMax", "fpu-reduction"},
    {"rootFpuReductionMax", "root-fpu-reduction"},
    {"rootPolicyTemperature", "root-temperature"},
    {"dynamicScoreUtilityFactor", "score-weight"},
    {"staticScoreUtilityFactor", "static-score-weight"},
    {"lcbStdevs", "lcb-stdevs"},
    {"valueWeightExponent", "value-weighting"},
    {"subtreeValueBiasFactor", "subtree-bias"},
    {"useUncertainty", "uncertainty"},
    {"useGraphSearch", "transpositions"},
});

// Keys that start so, in lower case, are about KataGo's logs, devices, buffers and random seeds.
constexpr auto kMachineKeyStarts = std::to_array<std::string_view>({"log",
                                                                    "homedatadir",
                                                                    "startupprint",
                                                                    "cuda",
                                                                    "trt",
                                                                    "opencl",
                                                                    "metal",
                                                                    "eigen",
                                                                    "gpu",
                                                                    "devicetouse",
                                                                    "usefp16",
                                                                    "usenhwc",
                                                                    "nnmax",
                                                                    "nncache",
                                                                    "nnmutex",
                                                                    "nnrand",
                                                                    "numnnserver",
                                                                    "numeigen",
                                                                    "nodetable",
                                                                    "mutexpool",
                                                                    "numvirtuallosses",
                                                                    "searchrandseed",
                                                                    "maxboard",
                                                                    "requiremaxboard",
                                                                    "gtpforcemaxnnsize"});

// What KataGo lets a controller set, and nothing here stands for.
constexpr std::string_view kIgnoredParameters =
    "analysisIgnorePreRootHistory antiMirror chosenMovePrune chosenMoveSubtract "
    "chosenMoveTemperatureOnlyBelowProb cpuctExplorationBase cpuctUtilityStdevPrior "
    "cpuctUtilityStdevPriorWeight cpuctUtilityStdevScale delayMoveMax delayMoveScale "
    "drawEquivalentWinsForWhite dynamicScoreCenterScale dynamicScoreCenterZeroWeight "
    "enableMorePassingHacks enablePassingHacks endgameTurnTimeDecay fillDameBeforePass "
    "fpuLossProp fpuParentWeight fpuParentWeightByVisitedPolicy fpuParentWeightByVisitedPolicyPow "
    "futileVisitsThreshold genmoveAntiMirror graphSearchCatchUpLeakProb graphSearchRepBound "
    "humanSLChosenMoveIgnorePass humanSLChosenMovePiklLambda humanSLCpuctExploration "
    "humanSLCpuctPermanent humanSLOppExploreProbWeightful humanSLOppExploreProbWeightless "
    "humanSLPlaExploreProbWeightful humanSLPlaExploreProbWeightless "
    "humanSLRootExploreProbWeightful humanSLRootExploreProbWeightless ignoreAllHistory "
    "midgameTimeFactor midgameTurnPeakTime minPlayoutsPerThread minVisitPropForLCB "
    "nnPolicyTemperature noResultUtilityForWhite noisePruneUtilityScale noisePruningCap "
    "obviousMovesPolicyEntropyTolerance obviousMovesPolicySurpriseTolerance "
    "obviousMovesTimeFactor overallocateTimeFactor rootDesiredPerChildVisitsCoeff "
    "rootDirichletNoiseTotalConcentration rootDirichletNoiseWeight rootEndingBonusPoints "
    "rootFpuLossProp rootNoiseEnabled rootNumSymmetriesToSample rootPolicyTemperatureEarly "
    "rootPruneUselessMoves rootSymmetryPruning subtreeValueBiasFreeProp "
    "subtreeValueBiasTableNumShards subtreeValueBiasWeightExponent treeReuseCarryOverTimeFactor "
    "uncertaintyCoeff uncertaintyExponent uncertaintyMaxWeight useLcbForSelection useNoisePruning "
    "useNonBuggyLcb winLossUtilityFactor";

const Option* option_of(const Options& options, const KataGoKey& key) {
  const auto found = std::ranges::find(options.all(), key.option, &Option::name);
  return found == options.all().end() ? nullptr : &*found;
}

// Null unless it stands for one of `options`.
const KataGoKey* find_key(const Options& options, std::string_view name) {
  const auto found = std::ranges::find(kKataGoKeys, to_lower(name),
                                       [](const KataGoKey& key) { return to_lower(key.name); });
  return found != kKataGoKeys.end() && option_of(options, *found) != nullptr ? &*found : nullptr;
}

// KataGo also writes B and W, and E for neither.
std::string player_in_full(std::string_view value) {
  if (const std::optional<Color> color = parse_color(value)) return std::string(color_name(*color));
  return to_lower(value) == "e" ? "mover" : std::string(value);
}

std::optional<std::string> in_our_units(const KataGoKey& key, const Option& option,
                                        std::string_view value) {
  const std::optional<double> number = parse_number<double>(value);
  // An amount there is a switch here.
  if (number && option.kind == Option::Kind::kFlag) return *number > 0 ? "true" : "false";
  if (key.option == "perspective" || key.option == "advantaged") return player_in_full(value);
  if (key.unit == nullptr) return std::string(value);
  const std::optional<double> ours = number ? key.unit->to_ours(*number) : std::nullopt;
  return ours ? std::optional(fmt::format("{}", *ours)) : std::nullopt;
}

}  // namespace

bool set_katago_key(const Options& options, std::string_view key, std::string_view value) {
  const KataGoKey* known = find_key(options, key);
  if (known == nullptr) {
    const std::string lower = to_lower(key);
    return std::ranges::any_of(kMachineKeyStarts,
                               [&](std::string_view start) { return lower.starts_with(start); });
  }
  const Option& option = *option_of(options, *known);
  const std::optional<std::string> ours = in_our_units(*known, option, trim(value));
  if (ours && option.parse(*ours)) return true;
  throw UsageError(fmt::format("{} cannot be '{}'; give {}", known->name, value,
                               known->unit != nullptr ? known->unit->accepts : option.accepts));
}

bool is_ignored_katago_parameter(std::string_view key) {
  return std::ranges::count(split_words(kIgnoredParameters), to_lower(key), to_lower) > 0;
}

std::optional<std::string> get_katago_key(const Options& options, std::string_view key) {
  const KataGoKey* known = find_key(options, key);
  if (known == nullptr) return std::nullopt;
  std::string ours = option_of(options, *known)->show();
  if (known->unit == nullptr) return ours;
  // Counts need all their digits; a fraction would only show the conversion's rounding.
  const double theirs = known->unit->to_katago(parse_number<double>(ours).value_or(0));
  return fmt::format("{:.{}g}", theirs, theirs >= 1 ? 16 : 6);
}

std::vector<std::string_view> list_katago_keys(const Options& options) {
  std::vector<std::string_view> names;
  for (const KataGoKey& key : kKataGoKeys) {
    if (option_of(options, key) != nullptr) names.push_back(key.name);
  }
  return names;
}

}  // namespace kiai
