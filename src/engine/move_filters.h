// What KataGo's two protocols both ask of avoided and allowed moves.
#pragma once

#include <algorithm>
#include <span>

#include "search/go_analysis_settings.h"

namespace kiai {

// Whether one colour has two lists of allowed moves, which KataGo refuses.
inline bool allows_twice(std::span<const MoveFilter> filters) {
  const auto lists_of = [&](Color color) {
    return std::ranges::count_if(
        filters, [&](const MoveFilter& filter) { return filter.only && filter.color == color; });
  };
  return lists_of(Color::kBlack) > 1 || lists_of(Color::kWhite) > 1;
}

}  // namespace kiai
