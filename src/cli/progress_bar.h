#pragma once

#include <string_view>

#include "base/active_stopwatch.h"

namespace kiai::cli {

// Work of a known size, on stderr. Only a terminal gets the bar itself.
class ProgressBar {
 public:
  // `first_share` was done before, and does not count towards the speed.
  explicit ProgressBar(double first_share = 0) : first_share_(first_share) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  // Cheap to call often. `share` runs from 0 to 1.
  void update(double share, std::string_view label);
  // Makes room for a result on stdout, until the next update.
  static void erase();

 private:
  double first_share_;
  ActiveStopwatch clock_;
  double drawn_at_ = 0;
};

}  // namespace kiai::cli
