#include "engine/settings.h"

#include "base/options.h"

namespace kiai {

void EngineSettings::declare(Options& options) {
  options.add_choice("dialect", dialect, {"kiai", "katago", "leelaz"},
                     "Which engine's name and habits to answer with");
  options.add_text("engine-version", version, "TEXT",
                   "The version to report, if not the dialect's");
  options.add("visits", visits, {0, INT64_MAX}, "The most visits a search; 0 for no such limit");
  options.add("playouts", playouts, {0, INT64_MAX},
              "The most new visits a search; 0 for no such limit");
  options.add("seconds", seconds, {0, 1e30}, "The most time a search; 0 for no such limit");
  options.add("threads", layout.threads, {0, 4096}, "Search threads; 0 suits the machine");
  options.add("batch", layout.batch, {0, 4096},
              "Positions in a thread's batch; 0 suits the device");
  options.add_choice("perspective", perspective, {"sidetomove", "black", "white"},
                     "Whose win rates and scores are reported");
  options.add("pv-length", variation_length, {1, 1000}, "The most moves in a reported variation");
  options.add("wide-root-noise", wide_root_noise, {0, 5},
              "How much more widely the root searches while analysing");
  options.add_text("human-profile", human_profile, "NAME",
                   "Whom a human-style net imitates, such as rank_5k");
  options.add("seed", seed, {0, INT64_MAX}, "Seed of the searches; 0 for a random one");
  analysis.declare(options);
}

SearchLimits EngineSettings::limits() const {
  SearchLimits limits;
  if (visits > 0) limits.visits = visits;
  if (playouts > 0) limits.playouts = playouts;
  if (seconds > 0) limits.seconds = seconds;
  return limits;
}

int view_sign(Perspective perspective, Color to_move) {
  if (perspective == Perspective::kSideToMove) return 1;
  return sign_of(to_move) * (perspective == Perspective::kBlack ? 1 : -1);
}

}  // namespace kiai
