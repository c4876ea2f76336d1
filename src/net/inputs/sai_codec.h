// What SAI's nets take and give. SAI is a fork of Leela Zero whose value head predicts the lead on
// the board, and so the win rate at any komi (Morandin et al., 2019).
//
// Points and symmetries are as in leela_codec.h.
#pragma once

#include <memory>
#include <string_view>

#include "net/inputs/codec.h"

namespace kiai::net {
namespace sai {

inline constexpr std::string_view kName = "sai";

// A file's version is Leela Zero's format, 1 or 2, plus any of these.
inline constexpr int kAtariBit = 16;
inline constexpr int kPolicyKomiBit = 32;
inline constexpr int kLibertiesBit = 64;
inline constexpr int kChainSizeBit = 128;

// Both komis are the mover's, so they are negative for Black.
enum Global : std::uint8_t {
  kBlackToMove,
  kWhiteToMove,
  kMoverKomi,   // With every bonus, in units of kPointsPerUnit. It is only added to the lead.
  kPolicyKomi,  // Without the bonuses, in points. Only the policy head of version 49 reads it.
  kGlobals
};

// Keeps a lead about as large as a logit, which the back ends' checks for faults assume.
inline constexpr float kPointsPerUnit = 16;

}  // namespace sai

// The planes come in groups, each with `history` planes for each of its features, newest first:
//   the mover's stones, then the opponent's;
//   with kAtariBit, illegal points, then the legal ones beside a chain in atari;
//   with kLibertiesBit, the stones of chains with at most 1, 2, 3 and 4 liberties;
//   with kChainSizeBit, those of chains with at least 2, 4, 6 and 8 stones.
//
// An output row is vectors only: a logit for each point, and one for the pass. With `has_lead` the
// mover's lead after komi follows, in units of kPointsPerUnit, and then the log of the sharpness.
// Without it, Leela Zero's value follows.
struct SaiFormat {
  int version = 1;
  int side = 19;
  int history = 1;  // Boards, the present one included.
  bool has_lead = true;

  bool has(int bit) const { return (version & bit) != 0; }
  int planes_per_board() const;
  int planes() const { return history * planes_per_board(); }
};

// Throws at a version that SAI does not define.
void check_sai_version(int version);

// Throws at a format that SAI does not define, or that needs too many planes.
std::shared_ptr<const Codec> sai_codec(const SaiFormat& format);

}  // namespace kiai::net
