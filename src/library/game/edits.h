// Changes to a record. An edit leaves every property that it is not about just as it was. Each
// throws UsageError, with the cause, if it cannot be made.
#pragma once

#include <span>
#include <string>

#include "library/game/marks.h"
#include "library/game/saved_game.h"

namespace kiai::library {

void require_legal(const go::Position& position, go::Move move);

// A variation that was cut out, with what it takes to put it back.
struct Cutting {
  int place = 0;  // Among its parent's children.
  std::string sgf;
};

// A record as it is, and the copy of its tree that is being changed. Nodes keep their indices.
class Edit {
 public:
  explicit Edit(const SavedGame& game) : game_(game), tree_(game.tree()) {}

  const SavedGame& game() const { return game_; }
  go::SgfTree& tree() { return tree_; }

  // Plays alternating moves from `node`, along its variations where it has them. Returns the node
  // that it ends in.
  int play(int node, go::Color color, std::span<const go::Move> line);
  // The same for moves that are only tried out. They never lengthen the game's main line, nor
  // change whose turn it is at `node`.
  int try_line(int node, go::Color color, std::span<const go::Move> line);

  // These two change a node that only sets up stones and has nothing after it. Any other gets such
  // a node as a new variation. They return the node that they changed.
  int set_stone(int node, go::Game::Stone stone);
  int set_mover(int node, go::Color color);

  // `was` is the comment that the writer started from. If someone else has changed it since, both
  // texts are kept.
  void set_comment(int node, std::string_view text, std::string_view was);

  // Makes the line through `node` the main line.
  void promote(int node);
  Cutting cut(int node);
  int paste(int parent, const Cutting& cutting);

  // A property of the root. Empty text removes it.
  void set_info(std::string_view name, std::string_view text);
  void set_komi(float komi);

 private:
  int play_on(go::Game now, int node, go::Color color, std::span<const go::Move> line);
  int node_for_set_up(int node);

  const SavedGame& game_;
  go::SgfTree tree_;
};

// Where a node of an edited tree is in the game that was made of that tree.
int find_again(const go::SgfTree& edited, int node, const SavedGame& game);

}  // namespace kiai::library
