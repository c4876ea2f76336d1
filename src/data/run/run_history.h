// A run's losses and counters over time, which its checkpoint does not keep: `history.csv`. Lines
// are only appended, and never synced, because losing some costs only points of a chart.
#pragma once

#include <cstdint>
#include <vector>

#include "base/io/files.h"

namespace kiai::data {

inline constexpr const char* kHistoryName = "history.csv";

struct HistoryPoint {
  double seconds = 0;  // On the run's clock.
  double goal_seconds = 0;
  std::int64_t games = 0;
  std::int64_t steps = 0;
  std::int64_t samples = 0;
  std::int64_t evaluations = 0;
  double policy_loss = 0;  // 0 until a round has been trained.
  double value_loss = 0;

  bool operator==(const HistoryPoint&) const = default;
};

// Between the points of a run of that age.
double history_interval(double seconds);

// While one exists, readers see the run as training. It never throws: training matters more.
class HistoryWriter {
 public:
  explicit HistoryWriter(const Path& directory);

  // Cheap to call often: it writes only when a point is due.
  void offer(const HistoryPoint& point);

 private:
  Descriptor file_;
  double due_seconds_ = 0;
  bool has_reached_goal_ = false;
};

// A break in a hosted run.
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
