// The choices that fix what a trained net computes and which numbers it has.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "net/inputs/codec.h"
#include "net/model/blocks.h"

namespace kiai::net {

struct NetShape {
  static constexpr int kMaxBlocks = 60;
  static constexpr int kMinChannels = 8;
  static constexpr int kMaxChannels = 512;

  enum class Family : std::uint8_t { kKiai, kLeelaZero };
  enum class Norm : std::uint8_t { kBatch, kGhost, kRenorm, kFixup };

  int blocks = 6;
  int channels = 64;
  Family family = Family::kKiai;

  // Every norm folds into its convolution, so an exported net does not show these.
  Norm norm = Norm::kBatch;
  int ghost_rows = 64;  // Rows that share their statistics, under kGhost and kRenorm.

  // The tower repeats this list, which is never empty, until it has `blocks`.
  std::vector<BlockKind> block_kinds{all_block_kinds().front()};

  // Of kiai's family only.
  bool global_pooling = true;
  bool sai_value = false;
  bool go_features = true;
  bool is_extended = false;  // See net/inputs/extended_codec.h.

  const BlockKind& kind_of_block(int index) const {
    return block_kinds[index % block_kinds.size()];
  }
  bool operator==(const NetShape&) const = default;
};

// Only Leela Zero's dense heads depend on the board, and its own nets are for this one.
inline constexpr go::BoardSize kFullBoard{19, 19};

// Throws UsageError if the shape cannot play on that board.
std::shared_ptr<const Codec> codec_of(const NetShape& shape, go::BoardSize size);

}  // namespace kiai::net
