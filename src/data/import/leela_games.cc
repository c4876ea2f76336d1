#include "data/import/leela_games.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <utility>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "go/notation.h"

namespace kiai::data {
namespace {

constexpr int kLeelaHistory = 8;
constexpr std::string_view kHexDigits = "0123456789abcdef";

// One colour's stones now and before each of the last seven moves.
using StoneHistory = std::array<go::PointSet, kLeelaHistory>;

struct LeelaView {
  go::BoardSize size;
  go::Color to_move = go::Color::kBlack;
  StoneHistory own;
  StoneHistory other;

  static LeelaView at_start(const go::Position& position) {
    return LeelaView().followed_by(position);
  }

  LeelaView followed_by(const go::Position& position) const {
    const go::Board& board = position.board();
    LeelaView next{position.size(), position.to_move(), other, own};
    std::shift_right(next.own.begin(), next.own.end(), 1);
    std::shift_right(next.other.begin(), next.other.end(), 1);
    next.own[0] = board.points_of(next.to_move);
    next.other[0] = board.points_of(go::opponent(next.to_move));
    return next;
  }

  bool continues(const LeelaView& last) const {
    return size == last.size && to_move != last.to_move &&
           std::equal(own.begin() + 1, own.end(), last.other.begin()) &&
           std::equal(other.begin() + 1, other.end(), last.own.begin());
  }

  bool operator==(const LeelaView&) const = default;
};

struct LeelaSample {
  LeelaView view;
  std::vector<std::pair<go::Move, float>> policy;
  int black_outcome = 0;
};

// Leela Zero counts rows from the bottom, and then has the pass.
go::Move leela_move(int index, go::BoardSize size) {
  if (index == size.area()) return go::kPass;
  return size.point(index % size.width, size.height - 1 - index / size.width);
}

// A hex digit holds four points, the first in its high bit. The last point has a digit to itself.
int bit_of_index(int index, go::BoardSize size) {
  return index + 1 < size.area() ? 8 >> index % 4 : 1;
}

int digits_in_plane(go::BoardSize size) { return size.area() / 4 + 1; }

std::optional<go::BoardSize> size_of_plane(std::string_view line) {
  if (line.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) return {};
  for (int side = 3; side <= go::kMaxSide; side += 2) {
    if (std::ssize(line) == digits_in_plane({side, side})) return go::BoardSize{side, side};
  }
  return {};
}

class LeelaParser {
 public:
  explicit LeelaParser(std::string_view text) : rest_(without_byte_order_mark(text)) { advance(); }

  bool is_at_end() const { return line_.empty(); }
  bool is_at_plane() const { return size_of_plane(line_).has_value(); }

  LeelaSample take_sample() {
    LeelaSample sample;
    LeelaView& view = sample.view;
    view.size = size_of_plane(line_).value_or(go::BoardSize());
    for (go::PointSet& stones : view.own) stones = take_plane(view.size);
    for (go::PointSet& stones : view.other) stones = take_plane(view.size);
    expect(line_ == "0" || line_ == "1", "the player to move, 0 or 1");
    view.to_move = take_line() == "0" ? go::Color::kBlack : go::Color::kWhite;
    sample.policy = take_policy(view.size);
    expect(line_ == "1" || line_ == "-1", "the result, 1 or -1");
    sample.black_outcome = (take_line() == "1" ? 1 : -1) * go::sign_of(view.to_move);
    return sample;
  }

 private:
  void advance() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
      const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
      line_ = trim(rest_.substr(0, end));
      rest_.remove_prefix(end);
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
    }
  }

  std::string_view take_line() {
    const std::string_view line = line_;
    advance();
    return line;
  }

  void expect(bool holds, std::string_view wanted) const {
    if (holds) return;
    if (is_at_end()) throw Error(fmt::format("it is cut off after line {}", number_));
    throw Error(fmt::format("line {} should hold {}", number_, wanted));
  }

  go::PointSet take_plane(go::BoardSize size) {
    expect(size_of_plane(line_) == size && line_.back() <= '1', "a board in hex digits");
    const std::string digits = to_lower(take_line());
    go::PointSet stones;
    for (int index = 0; index < size.area(); ++index) {
      const char digit = digits[index / 4];
      const int bits = digit <= '9' ? digit - '0' : digit - 'a' + 10;
      if ((bits & bit_of_index(index, size)) != 0) stones.set(leela_move(index, size));
    }
    return stones;
  }

  std::vector<std::pair<go::Move, float>> take_policy(go::BoardSize size) {
    constexpr std::size_t kMaxLineBytes = 64 << 10;
    constexpr std::string_view kWanted = "a share from 0 to 1 for each point and the pass";
    expect(line_.size() <= kMaxLineBytes, kWanted);
    const std::vector<std::string_view> words = split_words(line_);
    expect(std::ssize(words) == size.area() + 1, kWanted);
    std::vector<std::pair<go::Move, float>> policy;
    // Leela Zero 0.3 wrote NaN after a search without visits.
    const bool is_known = line_.find("nan") == std::string_view::npos;
    for (int index = 0; is_known && index <= size.area(); ++index) {
      const float share = parse_number<float>(words[index]).value_or(-1);
      expect(share >= 0 && share <= 1, kWanted);
      if (share > 0) policy.emplace_back(leela_move(index, size), share);
    }
    advance();
    return policy;
  }

  std::string_view rest_;
  std::string_view line_;  // The next that is not blank.
  std::int64_t number_ = 0;
};

GameRecord game_of_samples(std::span<const LeelaSample> samples, const go::Rules& rules) {
  const LeelaSample& first = samples.front();
  GameRecord game{.size = first.view.size,
                  .rules = rules,
                  .black_lead = static_cast<float>(first.black_outcome),
                  .is_counted = false,
                  .has_values = false,
                  .has_last_move = false};
  first.view.other[0].for_each([&](go::Point point) { game.handicap.push_back(point); });
  go::Position position = game.start();
  if (LeelaView::at_start(position) != first.view) {
    throw Error("it starts in mid-game; give data whose positions are not shuffled or thinned out");
  }

  for (std::size_t turn = 0; turn < samples.size(); ++turn) {
    const LeelaSample& sample = samples[turn];
    if (sample.black_outcome != first.black_outcome) throw Error("its winner changes in mid-game");
    go::Move move = go::kPass;
    if (turn + 1 < samples.size()) {
      const LeelaView& next = samples[turn + 1].view;
      const go::PointSet placed = next.other[0] - sample.view.own[0];
      if (placed.any()) move = placed.lowest();
      const bool is_legal = position.is_legal(move);
      if (is_legal) position.play(move);
      if (!is_legal || sample.view.followed_by(position) != next) {
        throw Error(fmt::format("no legal move leads to its position {}; check --ko", turn + 2));
      }
    }
    game.add_turn(move, 0, 0, 0);
    for (const auto& [choice, share] : sample.policy) game.add_exact_policy_entry(choice, share);
  }
  return game;
}

void deliver_samples(std::span<const LeelaSample> samples, const go::Rules& rules,
                     const GameSink& sink) {
  GameRecord game;
  try {
    game = game_of_samples(samples, rules);
  } catch (const Error& error) {
    return sink.skip(error.what());
  }
  sink.take(std::move(game));
}

void append_plane(std::string& text, const go::PointSet& stones, go::BoardSize size) {
  std::array<int, go::kMaxArea / 4 + 1> digits{};
  for (int index = 0; index < size.area(); ++index) {
    if (stones[leela_move(index, size)]) digits[index / 4] |= bit_of_index(index, size);
  }
  for (int i = 0; i < digits_in_plane(size); ++i) text += kHexDigits[digits[i]];
  text += '\n';
}

// By move. The turn's entries start at `first`.
std::array<float, go::kPass + 1> shares_of_turn(const GameRecord& game,
                                                const GameRecord::Turn& turn, std::size_t first) {
  std::array<float, go::kPass + 1> shares{};
  const bool is_exact = !game.exact_probabilities.empty();
  float total = 0;
  for (std::size_t i = first; i < first + turn.policy_size; ++i) {
    const auto [move, root] = game.policies[i];
    total += shares[move] =
        is_exact ? game.exact_probabilities[i] : static_cast<float>(root * root);
  }
  if (total == 0) {
    shares[turn.move] = 1;
  } else if (!is_exact) {
    for (float& share : shares) share /= total;
  }
  return shares;
}

}  // namespace

bool is_leela_data(std::string_view text) { return LeelaParser(text).is_at_plane(); }

void read_leela_games(std::string_view text, const go::Rules& rules, const GameSink& sink) {
  std::vector<LeelaSample> samples;
  for (LeelaParser parser(text); !parser.is_at_end();) {
    LeelaSample sample = parser.take_sample();
    if (!samples.empty() && !sample.view.continues(samples.back().view)) {
      deliver_samples(std::exchange(samples, {}), rules, sink);
    }
    if (samples.size() == kMaxLeelaTurns) {
      throw Error(fmt::format("a game has more than {} positions", kMaxLeelaTurns));
    }
    samples.push_back(std::move(sample));
  }
  if (!samples.empty()) deliver_samples(samples, rules, sink);
}

std::string write_leela_game(const GameRecord& game) {
  const go::BoardSize size = game.size;
  if (size.width != size.height || size.width % 2 == 0) {
    throw Error(fmt::format("it is on {}, and Leela Zero's format has only odd square boards",
                            go::format_board_size(size)));
  }
  if (game.black_lead == 0) throw Error("it is a draw, and Leela Zero's format has none");
  if (!game.rules.is_plain()) throw Error("Leela Zero's format has only plain area scoring");

  std::string text;
  go::Position position = game.start();
  LeelaView view = LeelaView::at_start(position);
  std::size_t first_entry = 0;
  for (const GameRecord::Turn& turn : game.turns) {
    for (const go::PointSet& stones : view.own) append_plane(text, stones, size);
    for (const go::PointSet& stones : view.other) append_plane(text, stones, size);
    const bool is_black = view.to_move == go::Color::kBlack;
    text += is_black ? "0\n" : "1\n";
    const auto shares = shares_of_turn(game, turn, first_entry);
    for (int index = 0; index <= size.area(); ++index) {
      fmt::format_to(std::back_inserter(text), "{}{}", shares[leela_move(index, size)],
                     index < size.area() ? ' ' : '\n');
    }
    text += (game.black_lead > 0) == is_black ? "1\n" : "-1\n";

    first_entry += turn.policy_size;
    if (!position.is_legal(turn.move)) throw Error("it holds an illegal move");
    position.play(turn.move);
    view = view.followed_by(position);
  }
  return text;
}

}  // namespace kiai::data
