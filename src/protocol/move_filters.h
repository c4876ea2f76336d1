// What KataGo's two protocols both ask of avoided and allowed moves.
#pragma once

#include <algorithm>
#include <span>

#include "search/analysis/settings.h"

namespace kiai::protocol {

// Whether one colour has two lists of allowed moves, which KataGo refuses.
inline bool allows_twice(std::span<const search::MoveFilter> filters) {
  const auto lists_of = [&](go::Color color) {
    return std::ranges::count_if(filters, [&](const search::MoveFilter& filter) {
      return filter.only && filter.color == color;
    });
  };
  return lists_of(go::Color::kBlack) > 1 || lists_of(go::Color::kWhite) > 1;
}

}  // namespace kiai::protocol
