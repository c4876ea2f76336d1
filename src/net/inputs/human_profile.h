// The players whom a human-style KataGo net is asked to imitate.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "go/types.h"

namespace kiai::net {

struct HumanProfile {
  enum class Kind : std::uint8_t { kRank, kRankBeforeAlphaZero, kProfessional };

  Kind kind = Kind::kRank;
  int black_rank = 10;  // 1 is 9 dan, 9 is 1 dan, 10 is 1 kyu and 29 is 20 kyu.
  int white_rank = 10;
  int year = 0;  // Of a professional game.

  bool operator==(const HumanProfile&) const = default;
};

// KataGo's names, such as "rank_5k", "preaz_3d_1k" and "proyear_1950".
std::optional<HumanProfile> parse_human_profile(std::string_view name);
std::string format_human_profile(const HumanProfile& profile);

inline constexpr int kMetadataInputs = 192;

// What the net's metadata encoder is told about a game between such players.
void encode_metadata(const HumanProfile& profile, go::Color to_move, go::BoardSize size,
                     std::span<float, kMetadataInputs> inputs);

}  // namespace kiai::net
