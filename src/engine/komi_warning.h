// Tells the user that a net was trained for another komi, once for each komi.
#pragma once

#include <set>

#include "net/inputs/codec.h"

namespace kiai::engine {

class KomiWarning {
 public:
  // Says nothing if the net is told the komi, which `is_corrected` asks for where it can be.
  void check(const net::NetTraits& net, float komi, bool is_corrected = true);

 private:
  std::set<float> warned_;
};

}  // namespace kiai::engine
