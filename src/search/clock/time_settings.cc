#include "search/clock/time_settings.h"

#include "base/options/options.h"

namespace kiai::search {

void TimeSettings::declare(Options& options) {
  options.add("lag", lag, {0, 3600}, "Seconds a move that a timed game loses outside the engine");
  options.add_choice("time-policy", policy, {"even", "predictor"},
                     "Spend the clock evenly, or by how much a search is expected to change");
  options.add_choice("early-stop", early_stop, {"banked", "always", "never"},
                     "When to stop once the best move cannot be overtaken; banked is where the "
                     "clock keeps the time saved");
  options.add_text("time-predictor", predictor_file, "FILE",
                   "A predictor from `kiai time fit`, in place of the built-in one");
  options.add_text("visit-log", visit_log, "FILE",
                   "Add the root's visits to this file as each move is searched");
  options.add("visit-log-interval", visit_log_interval, {1, 1'000'000'000},
              "Playouts between the lines of the visit log");
}

}  // namespace kiai::search
