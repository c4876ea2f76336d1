#include "library/game/saved_game.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/random.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/records/sgf/points.h"
#include "go/records/sgf/replay.h"

namespace kiai::library {
namespace {

constexpr int kNodeIdBits = 48;

std::vector<go::SgfProperty> values_of(const go::SgfNode& node) {
  std::vector<go::SgfProperty> values;
  for (const go::SgfNode::Property& property : node.properties) {
    for (const std::string& value : property.values) {
      values.push_back({0, property.line, property.name, trim(value)});
    }
  }
  return values;
}

bool has_set_up(const go::SgfNode& node) {
  return node.has("AB") || node.has("AW") || node.has("AE");
}

// The position at one node, as the walk carries it down the tree.
struct WalkedBoard {
  go::Board board;
  std::uint64_t stones_hash = 0;  // Stored games hold it, so it is not the board's own.

  void set_up(std::span<const go::SgfProperty> values) {
    std::optional<go::Ownership> stones;
    for (const go::SgfProperty& value : values) {
      const std::optional<go::Color> color = value.set_up_color();
      if (!color) continue;
      if (!stones) stones = board.stones();
      for (const go::Point point : go::read_sgf_points(value.value, board.size())) {
        (*stones)[point] = *color;
      }
    }
    if (!stones) return;
    go::Board edited(board.size(), *stones);
    (edited.geometry().all_points() - edited.points_of(go::Color::kEmpty))
        .for_each([&](go::Point stone) {
          if (edited.liberties(stone) == 0)
            throw Error("its stones leave a chain without liberties");
        });
    board = std::move(edited);
  }

  void play(go::Game::Play play, NodeFacts& facts) {
    facts.play = play;
    if (play.move == go::kPass) return;
    if (board.at(play.move) != go::Color::kEmpty) {
      throw Error(go::format_move(play.move, board.size()) + " is occupied");
    }
    const go::Board::Removed removed = board.place(play.move, play.color);
    const int side = play.color == go::Color::kBlack ? 0 : 1;
    facts.captures[side] += removed.captured;
    facts.captures[1 - side] += removed.suicided;
  }

  void enter(const go::SgfNode& node, NodeFacts& facts) {
    const go::Board before = board;
    const std::vector<go::SgfProperty> values = values_of(node);
    try {
      set_up(values);
      for (const go::SgfProperty& value : values) {
        if (!value.mover()) continue;
        ++facts.moves;
        play({*value.mover(),
              value.is_pass() ? go::kPass : go::read_sgf_point(value.value, board.size())},
             facts);
      }
    } catch (const Error& error) {
      if (facts.fault.empty())
        facts.fault = fmt::format("at move {}, {}", facts.moves, error.what());
    }
    for (const go::Color color : {go::Color::kEmpty, go::Color::kBlack, go::Color::kWhite}) {
      (board.points_of(color) - before.points_of(color)).for_each([&](go::Point point) {
        facts.changes.push_back({color, point});
        stones_hash ^= derive_seed(point, static_cast<int>(color)) ^
                       derive_seed(point, static_cast<int>(before.at(point)));
      });
    }
  }
};

std::uint64_t hash_of_terms(const SavedGame& game) {
  std::uint64_t hash = std::llround(100 * game.rules().komi);
  for (const char letter : go::format_board_size(game.size()) + go::format_rules(game.rules())) {
    hash = derive_seed(hash, letter);
  }
  return hash;
}

}  // namespace

NodeId id_of_child(NodeId parent, const go::SgfNode& child, int twins_before) {
  const std::string move = child.has("B")   ? 'B' + child.text("B")
                           : child.has("W") ? 'W' + child.text("W")
                                            : "";
  NodeId id = derive_seed(parent, twins_before);
  for (const char letter : move) id = derive_seed(id, static_cast<unsigned char>(letter));
  return id >> (64 - kNodeIdBits);
}

SavedGame::SavedGame(go::GameFile file)
    : file_(std::move(file)), net_(read_analysing_net(tree().root())), nodes_(tree().nodes.size()) {
  name_nodes();
  find_movers();
  replay();
}

void SavedGame::name_nodes() {
  by_id_.emplace(0, 0);
  for (int node = 0; node < node_count(); ++node) {
    std::map<NodeId, int> twins;
    for (const int child : tree().nodes[node].children) {
      const int before = twins[id_of_child(nodes_[node].id, tree().nodes[child])]++;
      nodes_[child].id = id_of_child(nodes_[node].id, tree().nodes[child], before);
      nodes_[child].parent = node;
      by_id_.emplace(nodes_[child].id, child);
    }
    revision_ = derive_seed(revision_, nodes_[node].id);
    for (const go::SgfNode::Property& property : tree().nodes[node].properties) {
      if (property.name.starts_with("XK")) continue;
      const std::hash<std::string> hash;
      for (const std::string& value : property.values)
        revision_ = derive_seed(revision_ + hash(property.name), hash(value));
    }
  }
}

// Going up, a node learns who moves next in the record. Going down, the rest follow the turns.
void SavedGame::find_movers() {
  const auto mover_in = [](const go::SgfNode& node) {
    return node.has("B")   ? go::Color::kBlack
           : node.has("W") ? go::Color::kWhite
                           : go::Color::kEmpty;
  };
  for (int node = node_count() - 1; node >= 0; --node) {
    if (tree().nodes[node].children.empty()) continue;
    const int child = tree().nodes[node].children.front();
    const go::SgfNode& next = tree().nodes[child];
    if (has_set_up(next) || next.has("PL")) continue;
    nodes_[node].to_move =
        mover_in(next) != go::Color::kEmpty ? mover_in(next) : nodes_[child].to_move;
  }
  const go::Color first = file_.game.handicap() >= 2 && go::SgfMainLine(tree()).handicap() >= 2
                              ? go::Color::kWhite
                              : go::Color::kBlack;
  for (int node = 0; node < node_count(); ++node) {
    NodeFacts& facts = nodes_[node];
    if (facts.to_move != go::Color::kEmpty) continue;
    const go::SgfNode& properties = tree().nodes[node];
    const go::Color usual = node == 0 ? first : nodes_[facts.parent].to_move;
    facts.to_move = mover_in(properties) != go::Color::kEmpty
                        ? go::opponent(mover_in(properties))
                        : go::parse_color(trim(properties.text("PL"))).value_or(usual);
  }
}

// A record's nodes are in the order of a walk, so only the boards of open forks are kept.
void SavedGame::replay() {
  const std::uint64_t terms = hash_of_terms(*this);
  std::map<int, WalkedBoard> forks;
  WalkedBoard now{go::Board(size())};
  for (int node = 0; node < node_count(); ++node) {
    NodeFacts& facts = nodes_[node];
    if (node > 0) {
      const NodeFacts& parent = nodes_[facts.parent];
      if (facts.parent != node - 1) now = forks.at(facts.parent);
      if (tree().nodes[facts.parent].children.back() == node) forks.erase(facts.parent);
      facts.moves = parent.moves;
      facts.captures = parent.captures;
      facts.fault = parent.fault;
    }
    now.enter(tree().nodes[node], facts);
    if (tree().nodes[node].children.size() > 1) forks.emplace(node, now);

    facts.stamp = terms ^ now.stones_hash;
    for (const int part :
         {static_cast<int>(facts.to_move), facts.moves, facts.captures[0], facts.captures[1]}) {
      facts.stamp = derive_seed(facts.stamp, part);
    }
    if (!net_ || !facts.fault.empty()) continue;
    facts.analysis = read_analysis(tree().nodes[node], facts.stamp, size());
    if (facts.analysis) facts.analysis->to_move = facts.to_move;
  }
}

std::optional<int> SavedGame::find(NodeId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

int SavedGame::require(NodeId id) const {
  if (const std::optional<int> node = find(id)) return *node;
  throw UsageError("that position is no longer in the game");
}

std::optional<int> SavedGame::child_with(int node, go::Game::Play play) const {
  for (const int child : tree().nodes[node].children) {
    const NodeFacts& facts = nodes_[child];
    if (facts.play == play && facts.moves == nodes_[node].moves + 1 && facts.fault.empty() &&
        !has_set_up(tree().nodes[child])) {
      return child;
    }
  }
  return std::nullopt;
}

int SavedGame::last_node() const {
  int last = 0;
  for (const int node : tree().main_line()) {
    if (nodes_[node].fault.empty() && nodes_[node].stamp != nodes_[last].stamp) last = node;
  }
  return last;
}

go::Game SavedGame::game_at(int node) const {
  if (!nodes_[node].fault.empty()) {
    throw UsageError("this line cannot be played: " + nodes_[node].fault);
  }
  std::vector<int> path;
  for (int step = node; step > 0; step = nodes_[step].parent) path.push_back(step);
  go::SgfTree line;
  line.root().properties = tree().root().properties;
  for (const int step : std::views::reverse(path)) {
    const int added = line.add_child(static_cast<int>(line.nodes.size()) - 1);
    line.nodes[added].properties = tree().nodes[step].properties;
  }
  // The board's size may be stated further down the main line.
  line.root().remove("SZ");
  line.root().add("SZ", go::format_board_size(size()));
  go::Game game = go::replay_sgf(go::SgfMainLine(line), rules());
  game.set_up({}, nodes_[node].to_move);
  return game;
}

bool SavedGame::is_reviewed() const {
  return net_ && tree().root().text(kReviewedProperty) == format_stamp(nodes_[last_node()].stamp);
}

std::vector<int> nodes_of_turns(const SavedGame& game) {
  std::vector<int> nodes(game[game.last_node()].moves + 1, -1);
  for (const int node : game.tree().main_line()) {
    const NodeFacts& facts = game[node];
    if (node == 0 || !facts.play || game.child_with(facts.parent, *facts.play) != node) continue;
    nodes[facts.moves - 1] = facts.parent;
  }
  nodes.back() = game.last_node();
  return nodes;
}

void store_analysis(const SavedGame& game, int node, const review::PositionReview& found,
                    go::SgfTree& tree) {
  write_analysis(found, game[node].stamp, game.size(), tree.nodes[node]);
}

void mark_as_reviewed(const SavedGame& game, go::SgfTree& tree) {
  tree.root().remove(kReviewedProperty);
  tree.root().add(kReviewedProperty, format_stamp(game[game.last_node()].stamp));
}

void store_review(const SavedGame& game, const review::Review& review, const AnalysingNet& net,
                  go::SgfTree& tree) {
  start_analysis(net, tree);
  const std::vector<int> nodes = nodes_of_turns(game);
  for (int turn = 0; turn < std::ssize(nodes) && turn <= review.move_count(); ++turn) {
    if (nodes[turn] >= 0) store_analysis(game, nodes[turn], review.settled(turn), tree);
  }
  mark_as_reviewed(game, tree);
}

}  // namespace kiai::library
