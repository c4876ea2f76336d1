#include "engine/settings.h"

#include "base/options/options.h"

namespace kiai::engine {
namespace {

void declare_human_profile(Options& options, std::string& profile) {
  const auto parse = [&profile](std::string_view text) {
    if (!text.empty() && !net::parse_human_profile(text)) return false;
    profile = text;
    return true;
  };
  options.add({"human-profile", Option::Kind::kText,
               "a name such as rank_5k, preaz_3d or proyear_1950",
               "Whom a human-style net imitates", parse, [&profile] { return profile; }});
}

}  // namespace

void declare_dialect(Options& options, Dialect& dialect) {
  options.add_choice("dialect", dialect, {"kiai", "katago", "leelaz"},
                     "Which engine's name and defaults to take");
}

void declare_cache(Options& options, int& megabytes) {
  options.add_or_none("cache-mb", megabytes, 65'536,
                      "Megabytes of the net's evaluations to remember");
}

void declare_layout(Options& options, search::PoolLayout& layout) {
  options.add_or_auto("threads", layout.threads, 4096, "Search threads");
  options.add_or_auto("batch", layout.batch, 4096, "Positions that a thread evaluates at once");
}

void EngineSettings::declare(Options& options) {
  options.begin_group(kStrengthGroup);
  options.add_or_none("visits", visits, INT64_MAX,
                      "The most visits in a search, counting those kept from earlier searches");
  options.add_or_none("playouts", playouts, INT64_MAX, "The most new visits in a search");
  options.add_or_none("seconds", seconds, 1e30, "The most time for a search");

  options.begin_group(kDeviceGroup);
  declare_layout(options, layout);
  options.add_or_none("max-threads", layout.most_threads, 4096, "A limit on the search threads");

  options.begin_group(kClientGroup);
  declare_dialect(options, dialect);
  options.add_text("engine-version", version, "TEXT",
                   "The version to report, if not the dialect's");
  options.add_choice("perspective", perspective, {"sidetomove", "black", "white"},
                     "Whose win rates and scores are reported");
  options.add("pv-length", variation_length, {1, 1001}, "The most moves in a reported variation");

  options.begin_group(kHumanGroup);
  declare_human_profile(options, human_profile);

  options.begin_group(kSearchGroup);
  options.add("wide-root-noise", wide_root_noise, {0, 5},
              "How much more widely the root searches while analysing");
  options.add_or_auto("seed", seed, INT64_MAX, "Seed of the searches; auto draws one");
  analysis.declare(options);
  options.add_choice("advantaged", analysis.advantaged, {"mover", "black", "white"},
                     "Who has the playout advantage");
}

std::string EngineSettings::reported_version() const {
  if (!version.empty()) return version;
  if (dialect == Dialect::kKiai) return KIAI_VERSION;
  return dialect == Dialect::kKataGo ? "1.16.4" : "0.17";
}

search::SearchLimits EngineSettings::limits() const {
  search::SearchLimits limits;
  if (visits) limits.visits = *visits;
  if (playouts) limits.playouts = *playouts;
  if (seconds) limits.seconds = *seconds;
  return limits;
}

int view_sign(Perspective perspective, go::Color to_move) {
  if (perspective == Perspective::kSideToMove) return 1;
  return go::sign_of(to_move) * (perspective == Perspective::kBlack ? 1 : -1);
}

}  // namespace kiai::engine
