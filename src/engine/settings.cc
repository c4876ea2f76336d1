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
                     "Which engine's name and habits to answer with");
}

void declare_layout(Options& options, search::PoolLayout& layout) {
  options.add("threads", layout.threads, {0, 4096}, "Search threads; 0 suits the machine");
  options.add("batch", layout.batch, {0, 4096},
              "Positions in a thread's batch; 0 suits the device");
}

void EngineSettings::declare(Options& options) {
  declare_dialect(options, dialect);
  options.add_text("engine-version", version, "TEXT",
                   "The version to report, if not the dialect's");
  options.add("visits", visits, {0, INT64_MAX}, "The most visits a search; 0 for no such limit");
  options.add("playouts", playouts, {0, INT64_MAX},
              "The most new visits a search; 0 for no such limit");
  options.add("seconds", seconds, {0, 1e30}, "The most time a search; 0 for no such limit");
  declare_layout(options, layout);
  options.add("max-threads", layout.most_threads, {0, 4096},
              "The most search threads; 0 for no such limit");
  options.add_choice("perspective", perspective, {"sidetomove", "black", "white"},
                     "Whose win rates and scores are reported");
  options.add("pv-length", variation_length, {1, 1001}, "The most moves in a reported variation");
  options.add("wide-root-noise", wide_root_noise, {0, 5},
              "How much more widely the root searches while analysing");
  declare_human_profile(options, human_profile);
  options.add("seed", seed, {0, INT64_MAX}, "Seed of the searches; 0 for a random one");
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
  if (visits > 0) limits.visits = visits;
  if (playouts > 0) limits.playouts = playouts;
  if (seconds > 0) limits.seconds = seconds;
  return limits;
}

int view_sign(Perspective perspective, go::Color to_move) {
  if (perspective == Perspective::kSideToMove) return 1;
  return go::sign_of(to_move) * (perspective == Perspective::kBlack ? 1 : -1);
}

}  // namespace kiai::engine
