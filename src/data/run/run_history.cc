#include "data/run/run_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text/lines.h"
#include "base/text/text.h"

namespace kiai::data {
namespace {

constexpr std::string_view kHistoryVersion = "# kiai-history 1";
constexpr std::string_view kHistoryColumns =
    "seconds,goal_seconds,games,steps,samples,evaluations,policy_loss,value_loss";
constexpr std::uintmax_t kMaxHistoryBytes = 256 << 20;
// By kind. Events are comments, which readers of the figures pass over.
constexpr std::array<std::string_view, 2> kEventPrefixes{"# purged games: ",
                                                         "# rolled back to net: "};

// Ready for a new line.
Descriptor open_history(const Path& directory) {
  Descriptor file(directory / kHistoryName, Access::kAppend);
  const std::int64_t size = file.size();
  char last = '\n';
  if (size == 0) {
    file.write_all(fmt::format("{}\n{}\n", kHistoryVersion, kHistoryColumns));
  } else if (file.read_at(size - 1, {&last, 1}) == 1 && last != '\n') {
    file.write_all(" (cut off)\n");  // So that half a number is not read as a whole one.
  }
  return file;
}

std::optional<HistoryEvent> parse_history_event(std::string_view line) {
  for (std::size_t kind = 0; kind < kEventPrefixes.size(); ++kind) {
    if (!line.starts_with(kEventPrefixes[kind])) continue;
    const auto number = parse_number<std::int64_t>(trim(line.substr(kEventPrefixes[kind].size())));
    if (number) return HistoryEvent{static_cast<HistoryEvent::Kind>(kind), *number};
  }
  return std::nullopt;
}

std::optional<HistoryPoint> parse_history_line(std::string_view line) {
  const auto read = [&line]<class T>(T& field) {
    const std::string_view cell = line.substr(0, line.find(','));
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
    const std::optional<T> value = parse_number<T>(trim(cell));
    field = value.value_or(0);
    return value.has_value();
  };
  HistoryPoint point;
  const bool is_whole = read(point.seconds) && read(point.goal_seconds) && read(point.games) &&
                        read(point.steps) && read(point.samples) && read(point.evaluations) &&
                        read(point.policy_loss) && read(point.value_loss);
  return is_whole ? std::optional(point) : std::nullopt;
}

}  // namespace

double history_interval(double seconds) { return std::clamp(seconds / 200, 1.0, 300.0); }

HistoryWriter::HistoryWriter(const Path& directory) : file_(open_history(directory)) {
  // A reader that tested the run's own lock could make a starting trainer fail.
  file_.mark_as_writer();
}

void HistoryWriter::offer(const HistoryPoint& point) {
  const bool ends = point.seconds >= point.goal_seconds && !std::exchange(has_reached_goal_, true);
  if (point.seconds < due_seconds_ && !ends) return;
  due_seconds_ = point.seconds + history_interval(point.seconds);
  const bool is_written = file_.write_all(fmt::format(
      "{:.3f},{:.3f},{},{},{},{},{:.4f},{:.4f}\n", point.seconds, point.goal_seconds, point.games,
      point.steps, point.samples, point.evaluations, point.policy_loss, point.value_loss));
  // Or the next line would continue a torn one.
  if (!is_written) file_ = Descriptor();
}

void add_to_history(const Path& directory, const HistoryEvent& event) {
  open_history(directory).write_all(
      fmt::format("{}{}\n", kEventPrefixes[static_cast<std::size_t>(event.kind)], event.number));
}

History read_history(const Path& file) {
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(file, missing);
  if (missing) return {};
  History history{
      .is_training = Descriptor(file, Access::kRead).has_writer(),
      .silent_seconds = Seconds(std::filesystem::file_time_type::clock::now() - written).count()};

  std::string text = read_file(file, kMaxHistoryBytes);
  text.resize(text.rfind('\n') + 1);  // The last line may be under way.
  const std::vector<std::string_view> lines = split_lines(text);
  if (!lines.empty() && lines[0].starts_with("# kiai-") && trim(lines[0]) != kHistoryVersion) {
    throw Error(fmt::format("{} is of a newer format; upgrade kiai", file.string()));
  }
  for (const std::string_view line : lines) {
    if (std::optional<HistoryEvent> event = parse_history_event(line)) {
      if (!history.points.empty()) event->after = history.points.back();
      history.events.push_back(*event);
    }
    const std::optional<HistoryPoint> point = parse_history_line(line);
    if (!point) continue;
    while (!history.points.empty() && history.points.back().seconds >= point->seconds) {
      history.points.pop_back();
    }
    history.points.push_back(*point);
  }
  return history;
}

}  // namespace kiai::data
