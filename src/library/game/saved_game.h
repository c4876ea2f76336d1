// A record with all its variations played through, and with the analysis that it holds. It never
// changes: an edit makes a new record. Nodes are named by their index in the tree.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "go/records/game_file.h"
#include "library/game/stored_analysis.h"
#include "review/review.h"

namespace kiai::library {

// Names a node by the moves that lead to it, so it outlasts edits elsewhere. The root's is 0, and
// all fit JavaScript's numbers.
using NodeId = std::uint64_t;

// Of the first child with that move. `twins_before` counts earlier ones, which few records have.
NodeId id_of_child(NodeId parent, const go::SgfNode& child, int twins_before = 0);

struct NodeFacts {
  NodeId id = 0;
  int parent = -1;
  int moves = 0;  // Up to and with this node's.
  std::optional<go::Game::Play> play;
  go::Color to_move = go::Color::kEmpty;  // Whoever plays next in the record, if someone does.
  std::vector<go::Game::Stone> changes;   // To the parent's board.
  std::array<int, 2> captures{};          // By Black, and by White.
  std::uint64_t stamp = 0;                // Of the position and the rules.
  std::string fault;                      // Why this node or one above it cannot be played.
  std::optional<review::PositionReview> analysis;
};

class SavedGame {
 public:
  explicit SavedGame(go::GameFile file);

  const go::GameFile& file() const { return file_; }
  const go::SgfTree& tree() const { return file_.tree; }
  go::BoardSize size() const { return file_.game.position().size(); }
  const go::Rules& rules() const { return file_.game.position().rules(); }
  // Differs whenever anything but kiai's own properties does.
  std::uint64_t revision() const { return revision_; }

  int node_count() const { return static_cast<int>(nodes_.size()); }
  const NodeFacts& operator[](int node) const { return nodes_[node]; }
  std::optional<int> find(NodeId id) const;
  // Throws UsageError if it is gone.
  int require(NodeId id) const;
  // The child that only makes this move, if there is one.
  std::optional<int> child_with(int node, go::Game::Play play) const;
  // The last node of the main line that can be played, and that changes the position.
  int last_node() const;

  // The game up to that node, with its player to move. Throws UsageError if it has a fault.
  go::Game game_at(int node) const;

  // Of its analysis. Empty if it has none.
  const std::optional<AnalysingNet>& net() const { return net_; }
  // Whether the main line has had a whole review.
  bool is_reviewed() const;

 private:
  void name_nodes();
  void find_movers();
  void replay();

  go::GameFile file_;
  std::optional<AnalysingNet> net_;
  std::vector<NodeFacts> nodes_;
  std::unordered_map<NodeId, int> by_id_;
  std::uint64_t revision_ = 0;
};

// The node of each turn of `game`'s main line, as review::Review counts them. -1 where the record
// has none, as before a move that shares its node with set-up stones.
std::vector<int> nodes_of_turns(const SavedGame& game);

// These change `tree`, which starts as a copy of `game`'s.
void store_analysis(const SavedGame& game, int node, const review::PositionReview& found,
                    go::SgfTree& tree);
void mark_as_reviewed(const SavedGame& game, go::SgfTree& tree);
// A finished review of the main line, in place of any analysis that the record had.
void store_review(const SavedGame& game, const review::Review& review, const AnalysingNet& net,
                  go::SgfTree& tree);

}  // namespace kiai::library
