#include "data/replay/row_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "data/games/chunk.h"

namespace kiai::data {
namespace {

// One entry for each board.
std::vector<Rows> rows_in_chunk_file(const Path& file, const RowLayout& layout,
                                     std::optional<go::BoardSize> size) {
  std::vector<Rows> boards;
  try {
    Chunk chunk = decode_chunk(read_file(file, kMaxChunkBytes));
    std::erase_if(chunk.games, [&](const GameRecord& game) {
      return game.row_count() == 0 || size.value_or(game.size) != game.size || !layout.takes(game);
    });
    for (const GameRecord& game : chunk.games) {
      const auto rows = std::ranges::find(boards, game.size, &Rows::size);
      (rows != boards.end() ? *rows : boards.emplace_back(Rows{game.size, layout})).append(game);
    }
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the games in {}: {}", file.string(), error.what()));
  }
  return boards;
}

// The buffer is far larger than the processor's caches.
void prefetch_row(Rows& rows, std::int64_t row) {
  constexpr int kCacheLine = 64;
  const std::uint8_t* grids = rows.grid(row, 0).data();
  for (int byte = 0; byte < rows.layout.grid_bytes(rows.size); byte += kCacheLine) {
    __builtin_prefetch(grids + byte);
  }
  __builtin_prefetch(rows.scalars_of(row).data());
}

}  // namespace

RowReader::RowReader(std::vector<Path> chunk_files, RowLayout layout, const RowReaderConfig& config)
    : files_(std::move(chunk_files)),
      layout_(std::move(layout)),
      config_(config),
      random_(config.seed) {
  if (config_.shuffle_rows > 0) random_.shuffle(std::span(files_));
  read_ahead();
}

std::optional<RowArrays> RowReader::next(const std::function<void()>& between_chunks) {
  while (!coming_.empty()) {
    Pool* full = buffered_rows() >= config_.shuffle_rows ? draw_pool(config_.batch) : nullptr;
    if (full != nullptr) return deal(*full);
    between_chunks();
    std::future<std::vector<Rows>> chunk = std::move(coming_.front());
    coming_.pop_front();
    chunk.wait();
    read_ahead();
    for (Rows& rows : chunk.get()) add(std::move(rows));
  }
  Pool* pool = draw_pool(1);
  return pool != nullptr ? std::optional(deal(*pool)) : std::nullopt;
}

std::int64_t RowReader::buffered_rows() const {
  std::int64_t rows = 0;
  for (const Pool& pool : pools_) rows += pool.left();
  return rows;
}

void RowReader::read_ahead() {
  while (next_file_ < files_.size() && std::ssize(coming_) < config_.threads) {
    coming_.push_back(std::async(std::launch::async, rows_in_chunk_file, files_[next_file_++],
                                 layout_, config_.size));
  }
}

void RowReader::add(Rows rows) {
  const auto pool =
      std::ranges::find(pools_, rows.size, [](const Pool& any) { return any.rows.size; });
  if (pool == pools_.end()) {
    pools_.push_back({std::move(rows)});
    return;
  }
  const auto refill = [&](auto& held, const auto& more, std::int64_t row_width) {
    held.erase(held.begin(), held.begin() + pool->first * row_width);
    held.insert(held.end(), more.begin(), more.end());
  };
  refill(pool->rows.grids, rows.grids, layout_.grid_bytes(rows.size));
  refill(pool->rows.scalars, rows.scalars, layout_.scalars);
  pool->first = 0;
}

// In proportion to their rows, so that the boards stay mixed. Null if none has enough.
RowReader::Pool* RowReader::draw_pool(int least_rows) {
  std::vector<float> weights;
  weights.reserve(pools_.size());
  for (const Pool& pool : pools_) weights.push_back(pool.left() >= least_rows ? pool.left() : 0);
  if (std::ranges::count(weights, 0.0F) == std::ssize(weights)) return nullptr;
  return &pools_[random_.weighted(weights)];
}

RowArrays RowReader::deal(Pool& pool) {
  Rows& rows = pool.rows;
  const int symmetries = config_.turns_rows ? go::Geometry::of(rows.size).symmetry_count() : 1;
  RowArrays batch(layout_, rows.size, std::min<std::int64_t>(config_.batch, pool.left()));
  std::int64_t end = rows.count();
  std::vector<std::int64_t> drawn(batch.count);
  for (int i = 0; i < batch.count; ++i) {
    drawn[i] = config_.shuffle_rows > 0 ? random_.below(end - i) : pool.first++;
  }
  for (int i = 0; i < batch.count; ++i) {
    if (i + 1 < batch.count) prefetch_row(rows, drawn[i + 1]);
    batch.set(i, rows, drawn[i], random_.below(symmetries));
    if (config_.shuffle_rows > 0) rows.copy_row(--end, drawn[i]);
  }
  rows.resize(end);
  return batch;
}

}  // namespace kiai::data
