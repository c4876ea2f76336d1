// The kinds of block that a tower can be made of. To add one, see blocks.cc.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "net/graph/graph.h"

namespace kiai::net {

class Model;

// One block's place in a tower.
struct Block {
  std::string name;    // Such as "block3". The names of its layers start with this.
  bool pools = false;  // Whether the net wants global pooling here. A kind may ignore it.
};

struct BlockKind {
  std::string_view name;  // As options, nets and checkpoints spell it.
  // Adds the block's layers, and returns a tensor of the input's shape. It may throw UsageError,
  // say for a width that it cannot split into heads.
  TensorId (*build)(Model& model, const Block& block, TensorId input);

  bool operator==(const BlockKind& other) const { return name == other.name; }
};

// The first is the default.
std::span<const BlockKind> all_block_kinds();

// Null if there is none of that name.
const BlockKind* find_block_kind(std::string_view name);

}  // namespace kiai::net
