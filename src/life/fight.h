// A problem's region as a graph of at most 64 nodes, so that a set of stones is one word, and the
// rules of the fight on it. A node is a point, or a whole chain that is too large to be sacrificed.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "life/solver.h"

namespace kiai::life {

using Nodes = std::uint64_t;

inline constexpr int kMaxNodes = 64;
inline constexpr Nodes kEveryNode = ~Nodes{0};

constexpr Nodes only(int node) { return Nodes{1} << node; }
constexpr Nodes first_of(Nodes nodes) { return nodes & (~nodes + 1); }

template <class Visit>
void for_each_node(Nodes nodes, Visit visit) {
  for (; nodes != 0; nodes &= nodes - 1) visit(std::countr_zero(nodes));
}

go::PointSet diagonals_of(go::BoardSize size, go::Point point);

enum Side : std::uint8_t { kDefender, kAttacker };

constexpr Side other(Side side) { return side == kDefender ? kAttacker : kDefender; }

// A position of the fight, and the question that is asked about it.
struct State {
  std::array<Nodes, 2> stones{};  // By side.
  Nodes ko = 0;                   // Where the mover needs a ko threat to play.
  Side mover = kDefender;
  // The side that has to get somewhere: the defender to two eyes, or the attacker to a capture.
  // Endless play and a standstill are wins for the other side.
  Side prover = kDefender;
  Side threat_holder = kDefender;
  std::uint8_t threats = 0;
  bool prover_passed = false;

  std::uint64_t key() const;
};

struct Fight {
  // Nothing if the region needs too many nodes.
  static std::optional<Fight> of(const Problem& problem, const go::Position& now);

  Nodes around(Nodes nodes) const {
    Nodes found = 0;
    for_each_node(nodes, [&](int node) { found |= neighbors[node]; });
    return found;
  }

  // `seeds`, and what they reach by steps onto `within`.
  Nodes flood(Nodes seeds, Nodes within) const {
    for (Nodes front = seeds; front != 0; seeds |= front) front = around(front) & within & ~seeds;
    return seeds;
  }

  Nodes empty(const State& state) const { return all & ~(state.stones[0] | state.stones[1]); }

  // The empty nodes that are worth a move.
  Nodes candidates(const State& state) const {
    Nodes found = empty(state) & ~merged;
    for_each_node(found & fringe, [&](int node) {
      if ((neighbors[node] & (state.stones[0] | state.stones[1])) == 0) found &= ~only(node);
    });
    return found;
  }

  // Nothing for a suicide, or for a ko capture that lacks a threat.
  std::optional<State> play(const State& state, int node) const;
  // Nothing if the prover would pass without anything to wait for.
  static std::optional<State> pass(const State& state);

  State start;
  Nodes all = 0;
  Nodes merged = 0;  // Whole chains. Nobody plays there after their capture.
  Nodes vital = 0;
  Nodes fringe = 0;
  Nodes exits = 0;
  Nodes on_edge = 0;
  std::array<Nodes, 2> anchors{};  // By side: a chain that has a stone here cannot be captured.
  std::array<Nodes, kMaxNodes> neighbors{};
  std::array<Nodes, kMaxNodes> diagonals{};
  std::array<std::uint8_t, kMaxNodes> lost_diagonals{};  // Those that safe attackers hold.
  std::array<go::Point, kMaxNodes> points{};
};

}  // namespace kiai::life
