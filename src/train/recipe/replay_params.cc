#include "train/recipe/replay_params.h"

#include <sstream>

#include "base/error.h"
#include "base/options/options.h"
#include "data/replay/replay_memory.h"

namespace kiai::train {
namespace {

constexpr char kFolderSeparator = ':';

}  // namespace

void ReplayParams::declare(Options& options) {
  options.add_choice("memory", memory, {"growing", "sliding", "reservoir", "balanced"},
                     "Which rows are kept to train on: a growing or a fixed window of the newest, "
                     "a fair sample of all, or a fair sample of each group");
  options.add_choice("balance-by", balance_by, {"size", "source", "generation"},
                     "The groups of a balanced memory");
  options.add_or_auto("window-start", window_start, 1'000'000'000,
                      "Rows after which the window grows more slowly than the data");
  options.add_or_auto("window-rows", window_rows, 1'000'000'000, "The most rows in the memory");
  options.add_optional_text(
      "outside", outside, "DIR:DIR:...",
      "Also train on the games stored here; the net then no longer learns from zero");
  options.holds_paths({.separator = kFolderSeparator});
  options.add("outside-share", outside_share, {0, 1},
              "The outside games' share of each batch; at 1 there is no self-play, and at 0 they "
              "join the memory");
}

void ReplayParams::check() const {
  if (outside_share > 0 && outside_folders().empty()) {
    throw UsageError("outside-share needs games; name their folder with --outside");
  }
}

std::int64_t ReplayParams::rows_kept_of(std::int64_t total) const {
  return std::min(memory == MemoryKind::kGrowing ? data::window_size(total, window_start) : total,
                  window_rows);
}

std::vector<Path> ReplayParams::outside_folders() const {
  std::vector<Path> folders;
  std::istringstream list(outside);
  for (std::string folder; std::getline(list, folder, kFolderSeparator);) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace kiai::train
