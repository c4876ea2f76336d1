// How a player spends its clock.
#pragma once

#include <cstdint>
#include <string>

namespace kiai {
class Options;
}

namespace kiai::search {

enum class TimePolicy : std::uint8_t { kEven, kPredictor };

// When a search may end because its best move cannot be overtaken.
enum class EarlyStop : std::uint8_t { kWhenBanked, kAlways, kNever };

struct TimeSettings {
  double lag = 0.2;
  TimePolicy policy = TimePolicy::kPredictor;
  EarlyStop early_stop = EarlyStop::kWhenBanked;
  std::string predictor_file;  // Empty for the built-in predictor.
  std::string visit_log;       // Empty for none.
  int visit_log_interval = 100;

  void declare(Options& options);
};

}  // namespace kiai::search
