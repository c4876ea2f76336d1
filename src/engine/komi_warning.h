// Tells the user that a net was trained for another komi, once for each komi.
#pragma once

#include <set>
#include <string_view>

#include "net/codec.h"

namespace kiai {

class KomiWarning {
 public:
  void check(const NetTraits& net, float komi, std::string_view advice = "");

 private:
  std::set<float> warned_;
};

}  // namespace kiai
