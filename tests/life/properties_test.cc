// Seeded eye spaces in a corner, with stones of both colours thrown in.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/random.h"
#include "go/tactics/shapes.h"
#include "life/fight.h"
#include "support/boards.h"

namespace kiai::life {
namespace {

constexpr go::BoardSize kCornerBoard{9, 9};
constexpr go::Point kWallStone = kCornerBoard.point(0, 2);

// Black's wall runs around 4x2 points, and White's around that.
go::Position random_corner(Random& random) {
  go::Board board(kCornerBoard);
  for (int y = 0; y <= 3; ++y) {
    for (int x = 0; x <= 5; ++x) {
      if (x < 4 && y < 2) continue;
      const bool is_outer = x == 5 || y == 3 || (x == 4 && y == 0 && random.chance(0.3));
      board.place(kCornerBoard.point(x, y), is_outer ? go::Color::kWhite : go::Color::kBlack);
    }
  }
  for (int stones = 1 + random.below(4); stones > 0; --stones) {
    const go::Point point = kCornerBoard.point(random.below(4), random.below(2));
    const go::Color color = random.chance(0.5) ? go::Color::kBlack : go::Color::kWhite;
    if (board.at(point) == go::Color::kEmpty) board.place(point, color);
  }
  return {board, {}, random.chance(0.5) ? go::Color::kBlack : go::Color::kWhite};
}

Status status_at(const go::Position& position, go::Point stone) {
  return solve(problem_at(position.board(), stone), position, 60).status;
}

// Lists every state, and works back from the captures. It knows no eyes and no zones.
bool can_be_captured(const Fight& fight, Side threat_holder) {
  std::vector<State> states{fight.start};
  states[0].prover = kAttacker;
  states[0].threat_holder = threat_holder;
  states[0].threats = 3;
  std::map<std::uint64_t, std::size_t> index{{states[0].key(), 0}};
  std::vector<std::vector<std::size_t>> parents(1);
  std::vector<int> needed;  // How many more children must be captures.
  std::vector<std::size_t> captures;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const State state = states[i];
    needed.push_back(state.mover == kAttacker ? 1 : 0);
    if ((state.stones[kDefender] & fight.vital) == 0) {
      captures.push_back(i);
      continue;
    }
    const auto link = [&](const std::optional<State>& next) {
      if (!next) return;
      const auto [entry, is_new] = index.emplace(next->key(), states.size());
      if (is_new) states.push_back(*next);
      parents.resize(states.size());
      parents[entry->second].push_back(i);
      if (state.mover == kDefender) ++needed[i];
    };
    link(Fight::pass(state));
    for_each_node(fight.candidates(state), [&](int node) { link(fight.play(state, node)); });
  }
  for (std::size_t i = 0; i < captures.size(); ++i) {
    for (const std::size_t parent : parents[captures[i]]) {
      if (--needed[parent] == 0) captures.push_back(parent);
    }
  }
  return std::ranges::count(captures, 0) > 0;
}

TEST(LifeProperties, AgreesWithAPlainSearch) {
  Random random(1);
  std::set<Status> seen;
  for (int trial = 0; trial < 40; ++trial) {
    const go::Position position = random_corner(random);
    SCOPED_TRACE(test::draw(position.board()) + " " + test::mark_of(position.to_move()));
    const Fight fight = Fight::of(problem_at(position.board(), kWallStone), position).value();
    const Status status = status_at(position, kWallStone);
    EXPECT_EQ(status >= Status::kKo, can_be_captured(fight, kAttacker));
    EXPECT_EQ(status == Status::kDead, can_be_captured(fight, kDefender));
    seen.insert(status);
  }
  EXPECT_EQ(seen.size(), 4U);
}

TEST(LifeProperties, SymmetryColoursAndFarStonesChangeNothing) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const go::Position position = random_corner(random);
    const auto turned = position.board().geometry().symmetry(random.below(8));
    go::Ownership stones{};
    for (go::Point point = 0; point < kCornerBoard.area(); ++point) {
      const go::Color color = position.board().at(point);
      if (color != go::Color::kEmpty) stones[turned[point]] = opponent(color);
    }
    stones[turned[kCornerBoard.point(random.below(9), 6)]] = go::Color::kWhite;
    stones[turned[kCornerBoard.point(random.below(9), 7)]] = go::Color::kBlack;
    const go::Position twin({kCornerBoard, stones}, {}, opponent(position.to_move()));
    EXPECT_EQ(status_at(twin, turned[kWallStone]), status_at(position, kWallStone))
        << test::draw(position.board());
  }
}

TEST(LifeProperties, AFightFollowsTheRules) {
  Random random(3);
  go::Rules rules;
  rules.ko = go::KoRule::kSimple;
  rules.suicide = false;
  for (int trial = 0; trial < 200; ++trial) {
    go::Position position = random_corner(random);
    position.set_rules(rules);
    const Fight fight = Fight::of(problem_at(position.board(), kWallStone), position).value();
    State state = fight.start;
    for (int turn = 0; turn < 60 && (state.stones[kDefender] & fight.vital) != 0; ++turn) {
      const int node = random.below(std::popcount(fight.all));
      if ((fight.merged & only(node)) != 0) continue;
      const go::Point point = fight.points[node];
      ASSERT_EQ((fight.empty(state) & only(node)) != 0,
                position.board().at(point) == go::Color::kEmpty);
      if ((fight.empty(state) & only(node)) == 0) continue;
      const std::optional<State> next = fight.play(state, node);
      ASSERT_EQ(next.has_value(), position.is_legal(point)) << test::draw(position.board());
      if (!next) continue;
      state = *next;
      position.play(point);
    }
  }
}

}  // namespace
}  // namespace kiai::life
