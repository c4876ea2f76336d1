#include "protocol/compat/katago_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/random.h"
#include "protocol/compat/katago_keys.h"
#include "protocol/compat/katago_parameters.h"
#include "protocol/rules_json.h"

namespace kiai::protocol {
namespace {

using ConfigEntry = KataGoConfig::Entry;

// Keys that start so need no warning. They are about KataGo's logs and buffers, or they choose the
// device, which katago_devices.h reads.
constexpr std::string_view kMachineKeyStarts =
    "log homedatadir startupprint cuda trt opencl metal eigen gputouse devicetouse usefp16 usenhwc "
    "inputsusenhwc nnmax nncache nnmutex nnrandseed numnnserver numeigen nodetable mutexpool "
    "maxboard requiremaxboard gtpforcemaxnnsize";

bool is_machine_key(std::string_view lower_key) {
  return std::ranges::any_of(split_words(kMachineKeyStarts),
                             [&](std::string_view start) { return lower_key.starts_with(start); });
}

class ConfigReader {
 public:
  ConfigReader(const KataGoConfig& config, const Options& options)
      : config_(config), options_(options) {}

  ConfigLeftovers read() && {
    assume_what_is_missing();
    for (const ConfigEntry& entry : config_.entries()) {
      try {
        read_entry(entry);
      } catch (const UsageError& error) {
        entry.fail(error.what());
      }
    }
    complete_rules();
    return std::move(leftovers_);
  }

 private:
  bool has(std::string_view key) const { return config_.find(key) != nullptr; }

  // The config's own value for `key`, if it has one, is set later.
  void assume(std::string_view key, std::string_view value) const {
    set_katago_key(options_, key, value);
  }

  void assume_what_is_missing() const {
    if (config_.has_file()) assume("allowResignation", "false");
    if (has("searchFactorWhenWinning")) assume("searchFactorWhenWinningThreshold", "1");
    if (has("playoutDoublingAdvantage"))
      assume("dynamicPlayoutDoublingAdvantageCapPerOppLead", "0");
    if (const ConfigEntry* below_root = config_.find("policyOptimism")) {
      const double optimism = parse_number<double>(below_root->value).value_or(1);
      assume("rootPolicyOptimism", fmt::format("{}", std::clamp(optimism, 0.0, 0.2)));
    }
  }

  void read_entry(const ConfigEntry& entry) {
    if (read_special_key(entry) || set_katago_key(options_, entry.key, entry.value)) return;
    if (is_machine_key(entry.lower_key)) return;
    set_ignored_parameter(leftovers_.ignored_parameters, entry.key, entry.value);
    if (!is_how_kiai_plays(entry.key, entry.value)) leftovers_.unused_keys.push_back(entry.key);
  }

  // For the keys that are more than another name for an option.
  bool read_special_key(const ConfigEntry& entry) const {
    const std::string& key = entry.lower_key;
    if (key == "rules") return read_rules(entry.value);
    if (key.starts_with("defaultboard")) return read_board_size(entry);
    if (key == "whitebonusperhandicapstone") {
      return set_katago_key(options_, "whiteHandicapBonus", entry.value == "1" ? "N" : entry.value);
    }
    if (key == "nnrandomize") {
      if (to_lower(entry.value) == "false" && !has("nnForcedSymmetry")) {
        assume("nnForcedSymmetry", "0");
      }
      return true;
    }
    if (key != "searchrandseed") return false;
    std::uint64_t seed = 0;
    for (const unsigned char letter : entry.value) seed = derive_seed(seed, letter);
    options_.set("seed", std::to_string((seed & INT64_MAX) | 1));
    return true;
  }

  bool read_rules(std::string_view text) const {
    if (!options_.has("rules")) return false;
    const go::Rules rules = parse_katago_rules(text);
    options_.set("rules", go::format_rules(rules));
    const bool has_own_komi = rules.komi != usual_katago_komi(rules.scoring, rules.button);
    if (has_own_komi) options_.set("komi", fmt::format("{}", rules.komi));
    return true;
  }

  // One side without the other is unused.
  bool read_board_size(const ConfigEntry& entry) const {
    const ConfigEntry* both = config_.find("defaultBoardSize");
    const ConfigEntry* width = config_.find("defaultBoardXSize");
    const ConfigEntry* height = config_.find("defaultBoardYSize");
    if (width == nullptr && height == nullptr) return false;
    if (&entry != both && &entry != width && &entry != height) return false;
    if (width == nullptr) width = both;
    if (height == nullptr) height = both;
    return width != nullptr && height != nullptr &&
           set_katago_key(options_, "defaultBoardSize", width->value + 'x' + height->value);
  }

  // Single rules bring a komi and a tax with them, as a ruleset does.
  void complete_rules() const {
    if (!options_.has("rules") || (!has("scoringRule") && !has("hasButton"))) return;
    const bool is_by_area = get_katago_key(options_, "scoringRule") == "area";
    if (has("scoringRule") && !has("taxRule")) assume("taxRule", is_by_area ? "none" : "seki");
    const float komi = usual_katago_komi(is_by_area ? go::Scoring::kArea : go::Scoring::kTerritory,
                                         get_katago_key(options_, "hasButton") == "true");
    options_.set("komi", fmt::format("{}", komi));
  }

  const KataGoConfig& config_;
  const Options& options_;
  ConfigLeftovers leftovers_;
};

}  // namespace

ConfigLeftovers apply_katago_config(const KataGoConfig& config, const Options& options) {
  return ConfigReader(config, options).read();
}

}  // namespace kiai::protocol
