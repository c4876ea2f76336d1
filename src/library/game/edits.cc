#include "library/game/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/text/utf8.h"
#include "go/notation.h"
#include "go/records/sgf/komi.h"

namespace kiai::library {
namespace {

// Copies the variation from `first` on below `parent`, and returns the copy of `first`.
int copy_variation(const go::SgfTree& source, int first, go::SgfTree& target, int parent) {
  const auto start = static_cast<int>(target.nodes.size());
  for (std::vector<std::pair<int, int>> pending{{first, parent}}; !pending.empty();) {
    const auto [node, above] = pending.back();
    pending.pop_back();
    const int copy = target.add_child(above);
    target.nodes[copy].properties = source.nodes[node].properties;
    for (const int child : std::views::reverse(source.nodes[node].children))
      pending.emplace_back(child, copy);
  }
  return start;
}

// By index. -1 for the root, and for the start of what was cut out.
std::vector<int> parents_in(const go::SgfTree& tree) {
  std::vector<int> parents(tree.nodes.size(), -1);
  for (int node = 0; node < std::ssize(tree.nodes); ++node) {
    for (const int child : tree.nodes[node].children) parents[child] = node;
  }
  return parents;
}

}  // namespace

void require_legal(const go::Position& position, go::Move move) {
  if (position.is_legal(move)) return;
  const char* cause = "the stone would have no liberties";
  if (position.board().at(move) != go::Color::kEmpty) {
    cause = "there is a stone there";
  } else if (position.is_ko_banned(move)) {
    cause = "it would repeat a position (ko); play elsewhere first";
  }
  throw UsageError(
      fmt::format("{} is not allowed: {}", go::format_move(move, position.size()), cause));
}

int Edit::play(int node, go::Color color, std::span<const go::Move> line) {
  return play_on(game_.game_at(node), node, color, line);
}

int Edit::play_on(go::Game now, int node, go::Color color, std::span<const go::Move> line) {
  for (const go::Move move : line) {
    std::optional<int> next =
        node < game_.node_count() ? game_.child_with(node, {color, move}) : std::nullopt;
    if (!next) {
      now.set_up({}, color);
      require_legal(now.position(), move);
      if (now.steps().size() >= go::kMaxSgfSteps) {
        throw UsageError(fmt::format("a line may have at most {} moves", go::kMaxSgfSteps));
      }
      next = tree_.add_move(node, color, move, game_.size());
    }
    now.play(color, move);
    node = *next;
    color = go::opponent(color);
  }
  return node;
}

int Edit::try_line(int node, go::Color color, std::span<const go::Move> line) {
  if (line.empty()) return node;
  if (game_.child_with(node, {color, line.front()})) return play(node, color, line);
  const auto is_blank = [&](int one) {
    return one > 0 && game_[one].stamp == game_[game_[one].parent].stamp;
  };
  while (is_blank(node) && tree_.nodes[node].children.empty()) node = game_[node].parent;
  // An empty node then ends the main line, as SGF has no other way to say so.
  const bool ends_game = node == tree_.main_line().back() && game_[node].moves > 0;
  if (ends_game) tree_.add_child(node);
  if (color == game_[node].to_move) return play(node, color, line);

  // A node of its own hands the turn over. Otherwise the try would say whose turn it is.
  for (const int child : game_.tree().nodes[node].children) {
    if (!game_[child].play && game_[child].changes.empty() && game_[child].to_move == color)
      return play(child, color, line);
  }
  const int turn = tree_.add_child(node);
  tree_.nodes[turn].add("PL", color == go::Color::kBlack ? "B" : "W");
  return play_on(game_.game_at(node), turn, color, line);
}

int Edit::node_for_set_up(int node) {
  if (!game_[node].play && tree_.nodes[node].children.empty()) return node;
  return tree_.add_child(node);
}

int Edit::set_stone(int node, go::Game::Stone stone) {
  go::Game after = game_.game_at(node);
  try {
    after.set_up({&stone, 1}, go::Color::kBlack);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  const int changed = node_for_set_up(node);
  const int above = changed == node ? game_[node].parent : node;
  const go::Color was =
      above < 0 ? go::Color::kEmpty : game_.game_at(above).position().board().at(stone.point);
  constexpr std::array kNames{"AE", "AB", "AW"};
  go::SgfNode& properties = tree_.nodes[changed];
  for (const char* name : kNames) remove_point(properties, name, stone.point, game_.size());
  if (stone.color != was) {
    properties.add(kNames[static_cast<int>(stone.color)],
                   go::sgf_coordinates(stone.point, game_.size()));
  }
  return changed;
}

int Edit::set_mover(int node, go::Color color) {
  const int changed = node_for_set_up(node);
  tree_.nodes[changed].remove("PL");
  tree_.nodes[changed].add("PL", color == go::Color::kBlack ? "B" : "W");
  return changed;
}

void Edit::set_comment(int node, std::string_view text, std::string_view was) {
  go::SgfNode& properties = tree_.nodes[node];
  const std::string now = properties.text("C");
  if (now == text) return;
  if (now == was) properties.remove("C");
  if (!text.empty()) properties.add_comment(valid_utf8(text));
}

void Edit::promote(int node) {
  const std::vector<int> parents = parents_in(tree_);
  for (; node > 0; node = parents[node]) {
    std::vector<int>& siblings = tree_.nodes[parents[node]].children;
    const auto place = std::ranges::find(siblings, node);
    std::rotate(siblings.begin(), place, place + 1);
  }
}

Cutting Edit::cut(int node) {
  if (node == 0) throw UsageError("the start of a game cannot be deleted");
  std::vector<int>& siblings = tree_.nodes[game_[node].parent].children;
  const auto place = static_cast<int>(std::ranges::find(siblings, node) - siblings.begin());
  siblings.erase(siblings.begin() + place);
  go::SgfTree variation;
  copy_variation(tree_, node, variation, 0);
  return {place, variation.to_sgf()};
}

int Edit::paste(int parent, const Cutting& cutting) {
  go::SgfTree variation;
  try {
    const std::vector<go::RecordText> games = go::split_sgf_games(cutting.sgf);
    if (games.size() == 1) variation = go::parse_sgf(games[0], go::Variations::kKeep).tree;
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  if (variation.root().children.size() != 1) throw UsageError("that is no variation");
  const int first = copy_variation(variation, 1, tree_, parent);
  std::vector<int>& siblings = tree_.nodes[parent].children;
  const int place = std::clamp<int>(cutting.place, 0, std::ssize(siblings) - 1);
  std::rotate(siblings.begin() + place, siblings.end() - 1, siblings.end());
  return first;
}

void Edit::set_info(std::string_view name, std::string_view text) {
  if (tree_.root().text(name) == text) return;
  tree_.root().remove(name);
  if (!text.empty()) tree_.root().add(name, printable(text));
}

void Edit::set_komi(float komi) {
  if (!(std::fabs(komi) <= go::kMaxKomi)) {
    throw UsageError(fmt::format("komi may be at most {}", go::kMaxKomi));
  }
  set_info("KM", fmt::format("{}", komi));
  // Some programs' komi is read by their own habits, which this one does not have.
  const go::SgfKomi read = go::read_sgf_komi(go::SgfMainLine(tree_));
  if (read.points != komi || !read.doubt.empty()) set_info("AP", "kiai");
}

int find_again(const go::SgfTree& edited, int node, const SavedGame& game) {
  const std::vector<int> parents = parents_in(edited);
  std::vector<std::ptrdiff_t> turns;
  for (; node > 0; node = parents[node]) {
    const std::vector<int>& siblings = edited.nodes[parents[node]].children;
    turns.push_back(std::ranges::find(siblings, node) - siblings.begin());
  }
  for (const std::ptrdiff_t turn : std::views::reverse(turns)) {
    const std::vector<int>& children = game.tree().nodes[node].children;
    if (turn >= std::ssize(children)) break;
    node = children[turn];
  }
  return node;
}

}  // namespace kiai::library
