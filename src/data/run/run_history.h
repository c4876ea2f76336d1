// A run's losses and counters over time, which its checkpoint does not keep: `history.csv`. Lines
// are appended and never synced, because losing some costs only points of a chart.
//
// After the counters comes a column NAME_loss for each target, with 0 where it was not measured.
// The policy's and the value's are always there, and come first. Any other column is a measure,
// such as the learning rate.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/files.h"

namespace kiai::data {

inline constexpr const char* kHistoryName = "history.csv";

// By the names of their targets, such as "next-policy".
using NamedLosses = std::vector<std::pair<std::string, double>>;

// 0 if there is none of that name.
double loss_named(const NamedLosses& losses, std::string_view name);

// "policy 2.25 value 0.75"
std::string format_losses(std::span<const NamedLosses::value_type> losses);

struct HistoryPoint {
  double seconds = 0;  // On the run's clock.
  double goal_seconds = 0;
  std::int64_t games = 0;
  std::int64_t steps = 0;
  std::int64_t samples = 0;
  std::int64_t evaluations = 0;
  NamedLosses losses;    // Those that were measured: none until a round has been trained.
  NamedLosses measures;  // Likewise. Such as "gradient-norm", or "held-out-policy".

  bool operator==(const HistoryPoint&) const = default;
};

struct HistoryColumn {
  std::string name;
  bool is_loss = true;

  bool operator==(const HistoryColumn&) const = default;
};

// The seconds between two points, for a run of that age.
double history_interval(double seconds);

// While one exists, readers see the run as training. It never throws: training matters more.
class HistoryWriter {
 public:
  // Adds a column to the file for each of these that has none yet.
  explicit HistoryWriter(const Path& directory, const std::vector<std::string>& loss_names = {},
                         const std::vector<std::string>& measure_names = {});

  // Only the point's times count.
  bool is_due(const HistoryPoint& point) const;
  void add(const HistoryPoint& point);

 private:
  std::vector<HistoryColumn> columns_;  // Those after the counters.
  Descriptor file_;
  double due_seconds_ = 0;
  bool has_reached_goal_ = false;
};

// A purge or a rollback in a hosted run.
struct HistoryEvent {
  enum class Kind : std::uint8_t { kPurge, kRollback };

  Kind kind = Kind::kPurge;
  std::int64_t number = 0;  // How many games were purged, or which net's weights came back.
  HistoryPoint after;       // The last point before it. It is not stored.

  bool operator==(const HistoryEvent&) const = default;
};

// Any process may call it, while the run trains too. It never throws.
void add_to_history(const Path& directory, const HistoryEvent& event);

struct History {
  // Oldest first, without those that a crash or a rollback took back.
  std::vector<HistoryPoint> points;
  std::vector<HistoryEvent> events;
  bool is_training = false;
  double silent_seconds = 0;  // Since the last line was written.
};

// Empty if there is no such file. Throws if it is of another version.
History read_history(const Path& file);

}  // namespace kiai::data
