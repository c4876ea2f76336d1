#include "cli/compat/flags.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "base/os/system.h"

namespace kiai::cli {
namespace {

using Effect = ForeignFlag::Effect;

constexpr ForeignFlag same_as(std::string_view option, std::string_view name, char letter = 0) {
  return {name, letter, true, Effect::kSets, option};
}

constexpr ForeignFlag switch_for(std::string_view option, std::string_view implied,
                                 std::string_view name, char letter = 0) {
  return {name, letter, false, Effect::kSets, option, implied};
}

constexpr ForeignFlag converted(ForeignFlag::Convert convert, std::string_view accepts,
                                std::string_view name, char letter = 0) {
  return {name, letter, true, Effect::kSets, {}, {}, convert, accepts};
}

bool convert_lag(std::string_view text, Settings& ours) {
  const int centiseconds = parse_number<int>(text).value_or(-1);
  ours["lag"] = fmt::format("{}", centiseconds / 100.0);
  return centiseconds >= 0;
}

bool convert_resignation(std::string_view text, Settings& ours) {
  const int percent = parse_number<int>(text).value_or(-2);
  if (percent == 0) ours["resign"] = "false";
  if (percent > 0) ours["resign-below"] = fmt::format("{}", percent / 100.0);
  return percent >= -1 && percent <= 100;
}

bool convert_time_management(std::string_view text, Settings& ours) {
  const bool never = text == "off" || text == "no_pruning";
  ours["early-stop"] = never ? "never" : text == "fast" ? "always" : "banked";
  return never || text == "fast" || text == "on" || text == "auto";
}

// Leela Zero's devices are OpenCL's, which KataGo's keys name by the same numbers.
bool convert_gpu(std::string_view text, Settings& ours) {
  const int card = parse_number<int>(text).value_or(-1);
  const int earlier = parse_number<int>(ours["gpu-count"]).value_or(0);
  ours["gpu-count"] = std::to_string(earlier + 1);
  ours["override-config"] += fmt::format(
      "openclDeviceToUseThread{}={},numNNServerThreadsPerModel={},", earlier, card, earlier + 1);
  return card >= 0;
}

// We have this flag too. Leela Zero's `half` needs no option: a GPU uses fp16 by default, and a CPU
// cannot.
bool convert_precision(std::string_view text, Settings& ours) {
  const bool is_ours = text == "fp32" || text == "fp16" || text == "int8";
  if (is_ours || text == "single") ours["precision"] = is_ours ? text : "fp32";
  return is_ours || text == "auto" || text == "half" || text == "single";
}

// Leela Zero's seeds have 64 bits; ours have 63.
bool convert_seed(std::string_view text, Settings& ours) {
  const std::optional<std::uint64_t> seed = parse_number<std::uint64_t>(text);
  ours["seed"] = std::to_string(seed.value_or(0) & INT64_MAX);
  return seed.has_value();
}

// --randomtemp holds only for the moves that --randomcnt counts, and either flag may come first.
void join_random_moves(Settings& ours) {
  if (!ours.contains("early-moves")) return;
  ours["early-temperature"] = ours.emplace("randomtemp", "1").first->second;
}

bool convert_random_moves(std::string_view text, Settings& ours) {
  const int moves = parse_number<int>(text).value_or(-1);
  if (moves > 0) ours["early-moves"] = text;
  join_random_moves(ours);
  return moves >= 0;
}

bool convert_random_temperature(std::string_view text, Settings& ours) {
  ours["randomtemp"] = text;
  join_random_moves(ours);
  return parse_number<float>(text).value_or(-1) >= 0;
}

// Leela Zero's flag is the most visits that exclude a move; ours is the least that admit one.
bool convert_random_visits(std::string_view text, Settings& ours) {
  const int visits = parse_number<int>(text).value_or(-1);
  ours["least-visits"] = std::to_string(std::int64_t{visits} + 1);
  return visits >= 0;
}

// `help`, `version`, `benchmark` and `tune` are not options: they choose what is done.
constexpr auto kLeelaZeroFlags = std::to_array<ForeignFlag>({
    same_as("net", "weights", 'w'),
    same_as("threads", "threads", 't'),
    same_as("visits", "visits", 'v'),
    same_as("playouts", "playouts", 'p'),
    converted(convert_random_temperature, "a number of 0 or more", "randomtemp"),
    converted(convert_random_visits, "0 or more visits", "randomvisits"),
    converted(convert_lag, "0 or more centiseconds", "lagbuffer", 'b'),
    converted(convert_resignation, "0 to 100, or -1", "resignpct", 'r'),
    converted(convert_time_management, "auto, on, off, fast or no_pruning", "timemanage"),
    converted(convert_seed, "a whole number of 0 or more", "seed", 's'),
    converted(convert_random_moves, "0 or more moves", "randomcnt", 'm'),
    switch_for("ponder", "false", "noponder"),
    switch_for("backend", "cpu", "cpu-only"),
    switch_for("quiet", "true", "quiet", 'q'),
    switch_for("help", "true", "help", 'h'),
    switch_for("benchmark", "true", "benchmark"),
    switch_for("tune", "true", "tune-only"),
    {"gtp", 'g'},
    {"full-tuner"},
    converted(convert_gpu, "a device's number, from 0", "gpu"),
    {"batchsize", 0, true},
    converted(convert_precision, "auto, half, single, fp32, fp16 or int8", "precision"),
    {"logfile", 'l', true, Effect::kUnused},
    {"noise", 'n', false, Effect::kUnused},
    {"dumbpass", 'd', false, Effect::kUnused},
});

constexpr std::size_t kBenchmarkOnlyFlags = 9;  // The last ones.
constexpr auto kKataGoFlags = std::to_array<ForeignFlag>({
    same_as("net", "model"),
    same_as("human-net", "human-model"),
    same_as("config", "config"),
    same_as("override-config", "override-config"),
    same_as("engine-version", "override-version"),
    same_as("analyses", "analysis-threads"),
    same_as("output", "output"),
    switch_for("quit-without-waiting", "true", "quit-without-waiting"),
    switch_for("help", "true", "help"),
    switch_for("version", "true", "version"),

    same_as("visits", "visits", 'v'),
    same_as("threads", "threads", 't'),
    same_as("positions", "numpositions", 'n'),
    same_as("size", "boardsize"),
    same_as("sgf", "sgf"),
    {"tune", 's'},
    {"time", 'i', true},
    {"fixed-batch-size", 0, true},
    {"half-batch-size"},
});

void add_first_file(Settings& files, const std::string& option, const Path& path) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    files.emplace(option, path.string());
  }
}

}  // namespace

std::span<const ForeignFlag> foreign_flags(engine::Dialect dialect, std::string_view command) {
  if (dialect == engine::Dialect::kLeelaZero) return kLeelaZeroFlags;
  return std::span(kKataGoFlags)
      .first(kKataGoFlags.size() - (command == "benchmark" ? 0 : kBenchmarkOnlyFlags));
}

Settings default_files(engine::Dialect dialect, std::string_view command, const Path& program) {
  const Path home = path_in_environment("HOME");
  Settings files;
  if (dialect == engine::Dialect::kLeelaZero) {
    const Path data = path_in_environment("XDG_DATA_HOME");
    add_first_file(files, "net",
                   (data.empty() ? home / ".local/share" : data) / "leela-zero/best-network");
    return files;
  }
  // A link and its target may be in different folders.
  const Path target = executable_path();
  for (const Path& folder : {(program.has_parent_path() ? program : target).parent_path(),
                             target.parent_path(), home / ".katago"}) {
    add_first_file(files, "net", folder / "default_model.bin.gz");
    add_first_file(files, "net", folder / "default_model.txt.gz");
    if (command != "analysis") add_first_file(files, "config", folder / "default_gtp.cfg");
  }
  return files;
}

}  // namespace kiai::cli
