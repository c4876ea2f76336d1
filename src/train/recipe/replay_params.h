// Which rows a run remembers, and what it mixes in from outside.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/io/files.h"

namespace kiai {
class Options;
}

namespace kiai::train {

enum class MemoryKind : std::uint8_t { kGrowing, kSliding, kReservoir, kBalanced };
enum class Grouping : std::uint8_t { kSize, kSource, kGeneration };

struct ReplayParams {
  MemoryKind memory = MemoryKind::kGrowing;
  Grouping balance_by = Grouping::kSize;
  int window_start = 0;  // For these two, zero suits the hardware.
  std::int64_t window_rows = 0;
  std::string outside;  // Folders, with colons between them.
  float outside_share = 0;

  void declare(Options& options);
  // Throws UsageError if they contradict each other.
  void check() const;

  bool is_window() const { return memory <= MemoryKind::kSliding; }
  // How many rows the memory holds once `total` have come.
  std::int64_t rows_kept_of(std::int64_t total) const;
  std::vector<Path> outside_folders() const;
};

}  // namespace kiai::train
