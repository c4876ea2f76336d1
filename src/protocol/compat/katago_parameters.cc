#include "protocol/compat/katago_parameters.h"

#include <fmt/format.h>

#include <optional>
#include <string>

#include "base/error.h"
#include "base/text/text.h"

namespace kiai::protocol {
namespace {

constexpr std::string_view kIgnoredParameters =
    "alwaysComputePassAliveUnderSuicideRules=auto antiMirror=false "
    "assumeMultipleStartingBlackMovesAreHandicap=true avoidMYTDaggerHack=false "
    "avoidRepeatedPatternUtility=0 chosenMovePrune=0 chosenMoveSubtract=0 cleanupBeforePass=auto "
    "cpuctExplorationBase=500 cpuctUtilityStdevPrior=0.4 cpuctUtilityStdevPriorWeight=2 "
    "delayMoveMax=1000000 delayMoveScale=0 drawEquivalentWinsForWhite=0.5 "
    "dynamicScoreCenterScale=0.75 dynamicScoreCenterZeroWeight=0 enableMorePassingHacks=false "
    "enablePassingHacks=true endgameTurnTimeDecay=100 evalCacheMinVisits=100 "
    "fillDameBeforePass=true fpuLossProp=0 fpuParentWeight=0 fpuParentWeightByVisitedPolicy=true "
    "fpuParentWeightByVisitedPolicyPow=2 friendlyPass=auto futileVisitsThreshold=0 "
    "genmoveAntiMirror=false graphSearchCatchUpLeakProb=0 graphSearchRepBound=11 "
    "humanSLOppExploreProbWeightful=0 humanSLOppExploreProbWeightless=0 "
    "humanSLPlaExploreProbWeightful=0 humanSLPlaExploreProbWeightless=0 "
    "humanSLRootExploreProbWeightful=0 ignoreAllHistory=false midgameTimeFactor=1 "
    "midgameTurnPeakTime=130 minPlayoutsPerThread=8 minVisitPropForLCB=0.15 nnPolicyTemperature=1 "
    "noResultUtilityForWhite=0 noisePruneUtilityScale=0.15 noisePruningCap=1e+50 "
    "numVirtualLossesPerThread=1 obviousMovesPolicyEntropyTolerance=0.3 "
    "obviousMovesPolicySurpriseTolerance=0.15 obviousMovesTimeFactor=1 overallocateTimeFactor=1 "
    "preventCleanupPhase=true rootDesiredPerChildVisitsCoeff=0 "
    "rootDirichletNoiseTotalConcentration=10.83 rootDirichletNoiseWeight=0.25 "
    "rootEndingBonusPoints=0 rootFpuLossProp=0 rootNoiseEnabled=false rootNumSymmetriesToSample=1 "
    "rootPolicyTemperatureEarly=1 rootPruneUselessMoves=true rootSymmetryPruning=false "
    "subtreeValueBiasFreeProp=0.8 subtreeValueBiasTableNumShards=65536 "
    "subtreeValueBiasWeightExponent=0.85 treeReuseCarryOverTimeFactor=0 uncertaintyCoeff=0.25 "
    "uncertaintyExponent=1 uncertaintyMaxWeight=8 useEvalCache=false useNoisePruning=false "
    "useNonBuggyLcb=true winLossUtilityFactor=1 ";

struct IgnoredParameter {
  explicit IgnoredParameter(std::string_view entry)
      : name(entry.substr(0, entry.find('='))), usual(entry.substr(name.size() + 1)) {}

  bool is_number() const { return parse_number<double>(usual).has_value(); }

  // In the one spelling that `usual` has too. Empty if it is of another kind.
  std::optional<std::string> normalized(std::string_view text) const {
    const std::string word = to_lower(trim(text));
    if (is_number()) {
      const std::optional<double> number = parse_number<double>(word);
      return number ? std::optional(fmt::format("{}", *number)) : std::nullopt;
    }
    const bool is_valid = word == "true" || word == "false" || usual == "auto";
    return is_valid ? std::optional(word) : std::nullopt;
  }

  std::string_view name;
  std::string_view usual;
};

std::optional<IgnoredParameter> find_ignored_parameter(std::string_view key) {
  const std::string wanted = to_lower(key);
  for (const std::string_view entry : split_words(kIgnoredParameters)) {
    const IgnoredParameter parameter(entry);
    if (parameter.name.size() == key.size() && to_lower(parameter.name) == wanted) return parameter;
  }
  return std::nullopt;
}

}  // namespace

Settings ignored_parameter_defaults() {
  Settings values;
  for (const std::string_view entry : split_words(kIgnoredParameters)) {
    const IgnoredParameter parameter(entry);
    values.emplace(parameter.name, parameter.usual);
  }
  return values;
}

bool set_ignored_parameter(Settings& values, std::string_view key, std::string_view value) {
  const std::optional<IgnoredParameter> parameter = find_ignored_parameter(key);
  if (!parameter) return false;
  const std::optional<std::string> normal = parameter->normalized(value);
  if (!normal) {
    throw UsageError(fmt::format("{} cannot be '{}'; give {}", parameter->name, value,
                                 parameter->is_number() ? "a number" : "true or false"));
  }
  values[std::string(parameter->name)] = *normal;
  return true;
}

bool is_how_kiai_plays(std::string_view key, std::string_view value) {
  const std::optional<IgnoredParameter> parameter = find_ignored_parameter(key);
  return parameter && parameter->normalized(value) == parameter->usual;
}

}  // namespace kiai::protocol
