// Commands that read and change the settings, under KataGo's and Leela Zero's names for them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/options/options.h"
#include "base/text/json.h"
#include "base/text/text.h"
#include "protocol/compat/katago_keys.h"
#include "protocol/compat/katago_parameters.h"
#include "protocol/gtp/commands.h"

namespace kiai::protocol {
namespace {

// The options of a copy of the settings, for reading.
struct ShownSettings {
  explicit ShownSettings(const engine::Session& session) : settings(session.settings()) {
    settings.rules = session.position().rules();
    int& most_threads = settings.engine.layout.most_threads;
    if (most_threads == 0) most_threads = session.pool().layout().threads;
    settings.declare(options);
  }

  engine::PlaySettings settings;
  Options options;
};

// KataGo.

[[noreturn]] void reject_parameter(std::string_view key) {
  throw Error(fmt::format("there is no parameter '{}'; kata-list-params names them", key));
}

std::string set_parameters(engine::Session& session, const Settings& values) {
  Settings ignored;
  session.configure([&](const Options& options) {
    // As in a config, an advantage that is given replaces the one for a handicap, even if it is 0.
    for (const auto& given : values) {
      if (to_lower(given.first) == "playoutdoublingadvantage")
        options.set("handicap-play", "false");
    }
    for (const auto& [key, value] : values) {
      if (!set_katago_key(options, key, value) && !set_ignored_parameter(ignored, key, value)) {
        reject_parameter(key);
      }
    }
  });
  for (const auto& [key, value] : ignored) {
    session.ignored_parameters()[key] = value;
    if (!is_how_kiai_plays(key, value)) log_line(fmt::format("Warning: unused parameter: {}", key));
  }
  return "";
}

// By name, in KataGo's spelling and units.
Settings all_parameters(const engine::Session& session) {
  const ShownSettings shown(session);
  Settings values = session.settings().ignored_parameters;
  values.merge(ignored_parameter_defaults());
  for (const std::string_view key : list_katago_keys(shown.options)) {
    values[std::string(key)] = get_katago_key(shown.options, key).value_or("");
  }
  return values;
}

std::string gtp_set_param(const GtpCall& call) {
  return set_parameters(call.session,
                        {{std::string(call.word(0)), std::string(call.text(1, call.size()))}});
}

std::string gtp_set_params(const GtpCall& call) {
  return set_parameters(call.session, parse_json_object(call.text()));
}

std::string gtp_get_param(const GtpCall& call) {
  for (const auto& [key, value] : all_parameters(call.session)) {
    if (to_lower(key) == to_lower(call.word(0))) return value;
  }
  reject_parameter(call.word(0));
}

std::string gtp_get_params(const GtpCall& call) {
  nlohmann::json members;
  for (const auto& [key, value] : all_parameters(call.session)) {
    const bool is_bare = parse_number<double>(value) || value == "true" || value == "false";
    members[key] = is_bare ? nlohmann::json::parse(value) : nlohmann::json(value);
  }
  return members.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string gtp_list_params(const GtpCall& call) {
  std::string names;
  for (const auto& parameter : all_parameters(call.session))
    append_item(names, ' ', parameter.first);
  return names;
}

// Leela Zero.

struct LeelaOption {
  std::string_view name;
  std::string_view ours;
  double units = 1;        // In one of ours.
  std::string_view range;  // Empty for a switch.
};

constexpr auto kLeelaOptions = std::to_array<LeelaOption>({
    {"Maximum Memory Use (MiB)", "memory-mb", 1, "min 1 max 1048576"},
    {"Visits", "visits", 1, "min 0 max 1000000000"},
    {"Playouts", "playouts", 1, "min 0 max 1000000000"},
    {"Lagbuffer", "lag", 100, "min 0 max 3000"},
    {"Resign Percentage", "resign-below", 100, "min -1 max 100"},
    {"Pondering", "ponder", 1, ""},
});

std::string describe_leela_option(const LeelaOption& option, const Options& options) {
  const std::string value = options.find(option.ours).show();
  if (option.range.empty())
    return fmt::format("option name {} type check default {}", option.name, value);
  return fmt::format("option name {} type spin default {:.0f} {}", option.name,
                     parse_number<double>(value).value_or(0) * option.units, option.range);
}

std::string value_in_our_units(const LeelaOption& option, const GtpCall& call, int index) {
  if (option.units == 1) return std::string(call.word(index));
  const bool is_default = option.ours == "resign-below" && call.number(index) == -1;
  if (is_default)
    return fmt::format("{}", engine::PlaySettings::of(engine::Dialect::kLeelaZero).resign_below);
  return fmt::format("{}", call.number(index) / option.units);
}

// Without a value it describes the option, and without a name all of them.
std::string gtp_leela_setoption(const GtpCall& call) {
  if (call.size() == 0) {
    const ShownSettings shown(call.session);
    std::string lines;
    for (const LeelaOption& option : kLeelaOptions) {
      lines += '\n' + describe_leela_option(option, shown.options);
    }
    return lines;
  }
  if (to_lower(call.word(0)) != "name") call.reject(0, "name OPTION value VALUE");
  const int last = call.size() - 1;
  const bool has_value = last > 1 && to_lower(call.word(last - 1)) == "value";
  const std::string name = to_lower(call.text(1, has_value ? last - 1 : last + 1));
  // The cache has a size of its own here.
  if (name == "percentage of memory for cache") return "";
  const auto* const option = std::ranges::find(
      kLeelaOptions, name, [](const LeelaOption& each) { return to_lower(each.name); });
  if (option == kLeelaOptions.end()) {
    throw Error(fmt::format("there is no option '{}'; lz-setoption alone lists them", name));
  }
  if (!has_value) return describe_leela_option(*option, ShownSettings(call.session).options);
  const std::string value = value_in_our_units(*option, call, last);
  call.session.configure([&](const Options& options) { options.set(option->ours, value); });
  return "";
}

constexpr auto kSettingCommands = std::to_array<GtpCommand>({
    {"kata-get-param", "PARAMETER", gtp_get_param},
    {"kata-get-params", "", gtp_get_params},
    {"kata-set-param", "PARAMETER [VALUE]...", gtp_set_param},
    {"kata-set-params", "JSON...", gtp_set_params},
    {"kata-list-params", "", gtp_list_params},
    {"lz-setoption", "[name] [OPTION]... [value] [VALUE]", gtp_leela_setoption},
});

}  // namespace

GtpFamily gtp_setting_commands() { return kSettingCommands; }

}  // namespace kiai::protocol
