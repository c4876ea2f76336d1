#include "selfplay/board_mix.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/options/options.h"
#include "go/notation.h"

namespace kiai::selfplay {
namespace {

std::optional<BoardShare> parse_board_share(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto size = go::parse_board_size(trim(text.substr(0, colon)));
  const auto share = parse_number<double>(trim(text.substr(colon + 1)));
  if (!size || !size->is_valid() || !share || *share <= 0) return std::nullopt;
  return BoardShare{*size, *share};
}

bool has_board(const std::vector<BoardShare>& boards, go::BoardSize size) {
  return std::ranges::find(boards, size, &BoardShare::size) != boards.end();
}

double share_left_by(const std::vector<BoardShare>& boards) {
  constexpr double kRoundingError = 1e-9;
  double left = 1;
  for (const BoardShare& board : boards) left -= board.share;
  return std::abs(left) < kRoundingError ? 0 : left;
}

std::optional<std::vector<BoardShare>> parse_board_shares(std::string_view text) {
  std::vector<BoardShare> boards;
  if (to_lower(text) == "none") return boards;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::optional<BoardShare> board = parse_board_share(text.substr(begin, end - begin));
    if (!board || has_board(boards, board->size)) return std::nullopt;
    boards.push_back(*board);
    begin = end + 1;
  }
  if (share_left_by(boards) < 0) return std::nullopt;
  return boards;
}

std::string format_board_shares(const std::vector<BoardShare>& boards) {
  std::vector<std::string> parts(boards.size());
  std::ranges::transform(boards, parts.begin(), [](const BoardShare& board) {
    return fmt::format("{}:{}", go::format_board_size(board.size), board.share);
  });
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ","));
}

}  // namespace

std::string boards_within(go::BoardSize main, std::span<const BoardShare> boards) {
  std::vector<BoardShare> within;
  std::ranges::copy_if(boards, std::back_inserter(within), [&](const BoardShare& board) {
    return board.size != main && board.size.width <= main.width && board.size.height <= main.height;
  });
  return format_board_shares(within);
}

std::vector<BoardShare> BoardMix::with(go::BoardSize main) const {
  std::vector<BoardShare> boards{{main, share_left_by(others)}};
  boards.insert(boards.end(), others.begin(), others.end());
  return boards;
}

void BoardMix::declare(Options& options) {
  const auto parse = [this](std::string_view text) {
    const auto parsed = parse_board_shares(text);
    if (parsed) others = *parsed;
    return parsed.has_value();
  };
  options.add({"other-sizes", Option::Kind::kText,
               "none, or different sizes with shares that sum to at most 1, as in 13:0.3,19:0.1",
               "Boards for some of the games; `size` gets the rest", parse,
               [this] { return format_board_shares(others); }});
}

void BoardMix::check(go::BoardSize main) const {
  if (!has_board(others, main)) return;
  throw UsageError(fmt::format("other-sizes names {}, which is the main size; take it out",
                               go::format_board_size(main)));
}

}  // namespace kiai::selfplay
