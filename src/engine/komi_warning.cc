#include "engine/komi_warning.h"

#include <fmt/format.h>

#include "base/log.h"

namespace kiai::engine {

void KomiWarning::check(const net::NetTraits& net, float komi, bool is_corrected) {
  if (is_corrected && net.takes_assumed_komi) return;
  if (!net.only_komi || *net.only_komi == komi || !warned_.insert(komi).second) return;
  log_line(
      fmt::format("Warning: this net knows only komi {}. Its win rates are off at komi {}, "
                  "though the score is counted with that.",
                  *net.only_komi, komi));
}

}  // namespace kiai::engine
