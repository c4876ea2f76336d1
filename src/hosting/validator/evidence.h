// Sets one recorded turn against repetitions of its search.
#pragma once

#include <array>
#include <span>

#include "data/games/game_record.h"
#include "mcts/search_result.h"

namespace kiai::hosting {

// What an honest worker's arithmetic may do.
struct Rounding {
  float jitter;  // The scale for with_jitter.
  int jittered_searches;
  float raw_value_tolerance;
};

inline constexpr Rounding kInt8Rounding{1, 24, 0.12F};
inline constexpr Rounding kFp16Rounding{0.1F, 8, 0.04F};

// Rounding can turn a search another way. So a record is sound if each of its parts is near what
// some repetition gave.
class Evidence {
 public:
  // `policy` is empty for a turn that is not trained on.
  Evidence(const data::GameRecord::Turn& turn,
           std::span<const data::GameRecord::PolicyEntry> policy, Rounding rounding)
      : turn_(turn), policy_(policy), rounding_(rounding) {}

  // `allows_move` says whether the turn's move could follow from that result.
  void add(const mcts::SearchResult& result, bool allows_move);
  bool supports_record() const;

 private:
  const data::GameRecord::Turn& turn_;
  std::span<const data::GameRecord::PolicyEntry> policy_;
  Rounding rounding_;

  bool allows_move_ = false;
  bool has_raw_value_ = false;
  float least_value_ = 1;
  float most_value_ = -1;
  std::array<float, go::kMaxArea + 1> most_share_{};  // Of the policy, by move.
};

}  // namespace kiai::hosting
