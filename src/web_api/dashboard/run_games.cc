#include "web_api/dashboard/run_games.h"

#include <bit>
#include <ranges>

#include "data/games/chunk.h"
#include "data/import/sgf_games.h"
#include "go/records/sgf/reader.h"
#include "web_api/dashboard/run_files.h"

namespace kiai::web_api {
namespace {

constexpr std::int64_t kTrendPoints = 48;
constexpr std::int64_t kFewestGamesAPoint = 64;
constexpr std::int64_t kEnoughGamesAPoint = 256;
constexpr std::int64_t kMostChunksAPoint = 32;
constexpr std::size_t kRecentGames = 10;

// None if the disk limit has just removed it, or it is damaged: the trainer reports that.
std::vector<data::GameRecord> games_in(const Path& directory, const data::ChunkEntry& entry) {
  try {
    return data::decode_chunk(read_file(file_within(directory, entry.file()), data::kMaxChunkBytes))
        .games;
  } catch (const Error&) {
    return {};
  }
}

WebJson record_json(const data::GameRecord& record, std::int64_t number) {
  WebJson win_rates = WebJson::array();
  go::Color mover = record.start().to_move();
  for (const data::GameRecord::Turn& turn : record.turns) {
    const float value = go::sign_of(mover) * turn.value / data::GameRecord::kValueScale;
    const bool was_searched = record.has_values && turn.visits > 0;
    win_rates.push_back(was_searched ? WebJson(rounded((1 + value) / 2, 3)) : WebJson());
    mover = go::opponent(mover);
  }
  std::string result = data::result_of_game(record);
  if (result.ends_with('+')) result += 'R';
  const std::string sgf = data::write_sgf_game(record);
  const go::Game game = go::read_sgf(sgf, record.rules);
  // The SGF ends before any encore.
  while (std::ssize(win_rates) > game.position().move_count())
    win_rates.erase(win_rates.size() - 1);
  return {{"number", number + 1},
          {"result", result},
          {"sgf", sgf},
          {"game", game_json(game)},
          {"winRates", std::move(win_rates)}};
}

}  // namespace

RunGames::Tally RunGames::tally_of(const data::ChunkEntry& entry) const {
  if (const auto known = tallies_.find(entry.sha256); known != tallies_.end()) return known->second;
  Tally tally;
  for (const data::GameRecord& game : games_in(directory_, entry)) {
    if (!data::is_played(game)) continue;
    ++tally.games;
    tally.moves += std::ssize(game.turns);
    tally.black_wins += static_cast<int>(game.black_lead > 0);
    tally.white_wins += static_cast<int>(game.black_lead < 0);
  }
  return tally;
}

std::string sgf_collection_of(std::span<const data::GameRecord> games) {
  std::string text;
  for (const data::GameRecord& game : games) {
    if (data::is_played(game)) text += data::write_sgf_game(game) + '\n';
  }
  return text;
}

WebJson RunGames::trend(const data::RunIndex& index) {
  WebJson json = WebJson::array();
  const std::vector<data::ChunkEntry> oldest = index.chunks_from(0, 1);
  if (oldest.empty()) return json;
  const std::int64_t end = index.totals().games;
  const std::int64_t stored = end - oldest.front().first_game;
  const auto stride = static_cast<std::int64_t>(
      std::bit_ceil<std::uint64_t>(std::max(stored / kTrendPoints, kFewestGamesAPoint)));

  std::map<std::string, Tally> used;
  for (std::int64_t game = oldest.front().first_game / stride * stride; game < end;
       game += stride) {
    Tally sum;
    std::int64_t games_after = 0;
    for (const data::ChunkEntry& chunk : index.chunks_from(game, kMostChunksAPoint)) {
      if (chunk.first_game >= game + stride || sum.games >= kEnoughGamesAPoint) break;
      if (used.contains(chunk.sha256)) continue;
      const Tally tally = used[chunk.sha256] = tally_of(chunk);
      sum = {sum.games + tally.games, sum.moves + tally.moves, sum.black_wins + tally.black_wins,
             sum.white_wins + tally.white_wins};
      games_after = chunk.first_game + chunk.games;
    }
    if (sum.games == 0) continue;
    const auto mean = [&](std::int64_t total) {
      return rounded(static_cast<double>(total) / static_cast<double>(sum.games), 3);
    };
    json.push_back({{"games", games_after},
                    {"length", mean(sum.moves)},
                    {"black", mean(sum.black_wins)},
                    {"white", mean(sum.white_wins)}});
  }
  tallies_ = std::move(used);
  return json;
}

WebJson RunGames::recent(const data::RunIndex& index) const {
  WebJson json = WebJson::array();
  const std::vector<data::ChunkEntry> chunks = index.newest_chunks(kRecentGames);
  for (const data::ChunkEntry& entry : std::views::reverse(chunks)) {
    const std::vector<data::GameRecord> games = games_in(directory_, entry);
    for (auto i = std::ssize(games) - 1; i >= 0; --i) {
      if (!data::is_played(games[i])) continue;
      json.push_back(record_json(games[i], entry.first_game + i));
      if (json.size() == kRecentGames) return json;
    }
  }
  return json;
}

}  // namespace kiai::web_api
