#include "train/loop/disk_budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"

namespace kiai::train {
namespace {

constexpr std::int64_t kBytesPerMegabyte = 1'000'000;
// The round that ends before the next check, and those that wait behind it.
constexpr std::int64_t kRoundsUnderWay = 4;
// Other programs keep a twentieth of the disk, or this much of a large one.
constexpr std::uintmax_t kMostBytesForOthers = 250'000'000;

// In a chunk, at most about. A larger board has a wider policy, and the fast turns between two rows
// take room too. A teacher adds each point's owner, and a wider policy still.
std::int64_t bytes_per_row(const Recipe& recipe) {
  constexpr float kBytesATurn = 14;
  const int area = recipe.largest_board.area();
  const float turns = 1 / recipe.selfplay.effort.full_share;
  return 80 + std::lround(turns * kBytesATurn) + (recipe.has_teacher() ? 2 * area : area / 2);
}

}  // namespace

DiskBudget::DiskBudget(data::RunDirectory& directory, const Recipe& recipe)
    : directory_(directory),
      limit_bytes_(recipe.disk_mb.value_or(0) * kBytesPerMegabyte),
      row_bytes_(bytes_per_row(recipe)),
      round_bytes_(recipe.round_rows * row_bytes_) {}

bool DiskBudget::needs_checkpoint(std::int64_t rows_since_last) const {
  return limit_bytes_ > 0 && rows_since_last * row_bytes_ > limit_bytes_ / 20;
}

void DiskBudget::enforce_limit(std::int64_t champion) {
  if (limit_bytes_ == 0) return;
  const auto [games, nets] = directory_.limit_disk_use(limit_bytes_, champion);
  if (games + nets > 0 && deleted_.games + deleted_.nets == 0) {
    log_line(fmt::format("The run has reached disk-mb = {}; deleting its oldest games and nets.",
                         limit_bytes_ / kBytesPerMegabyte));
  }
  deleted_.games += games;
  deleted_.nets += nets;
}

void DiskBudget::report() const {
  if (deleted_.games + deleted_.nets == 0) return;
  log_line(fmt::format("Deleted {} games and {} nets to stay within disk-mb.", deleted_.games,
                       deleted_.nets));
}

void DiskBudget::check_room() {
  std::error_code unknown;
  const std::filesystem::space_info disk = std::filesystem::space(directory_.path(), unknown);
  // Some network file systems report no size at all.
  if (unknown || disk.capacity == 0) return;
  const std::uintmax_t to_stop = 2 * directory_.checkpoint_bytes() + kRoundsUnderWay * round_bytes_;
  is_out_of_room_ |= disk.available < to_stop + std::min(disk.capacity / 20, kMostBytesForOthers);
}

void DiskBudget::require_room() const {
  if (!is_out_of_room_) return;
  throw Error(fmt::format(
      "the disk of {} is nearly full, so the run has stopped with all its work saved; free some "
      "space and run the command again, or add --disk-mb N to delete the oldest games",
      directory_.path().string()));
}

}  // namespace kiai::train
