#include "data/run/run_history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text/lines.h"
#include "base/text/text.h"

namespace kiai::data {
namespace {

constexpr std::string_view kHistoryVersion = "# kiai-history 1";
constexpr std::string_view kCounterColumns =
    "seconds,goal_seconds,games,steps,samples,evaluations,";
constexpr std::string_view kLossSuffix = "_loss";
// Every point repeats the names, so a damaged heading must not be able to make them huge.
constexpr std::size_t kLongestHeading = 2000;
constexpr std::uintmax_t kMaxHistoryBytes = 256 << 20;
// By kind. Events are comments, which readers of the figures pass over.
constexpr std::array<std::string_view, 2> kEventPrefixes{"# purged games: ",
                                                         "# rolled back to net: "};

using HistoryColumns = std::vector<HistoryColumn>;

HistoryColumns first_columns() { return {{"policy"}, {"value"}}; }

HistoryColumns columns_for(const std::vector<std::string>& losses,
                           const std::vector<std::string>& measures) {
  HistoryColumns columns;
  for (const std::string& name : losses) columns.push_back({name});
  for (const std::string& name : measures) columns.push_back({name, /*is_loss=*/false});
  return columns;
}

std::string_view take_cell(std::string_view& line) {
  const std::string_view cell = line.substr(0, line.find(','));
  line.remove_prefix(std::min(cell.size() + 1, line.size()));
  return trim(cell);
}

std::string heading_for(const HistoryColumns& columns) {
  std::vector<std::string> names;
  for (const HistoryColumn& column : columns) {
    std::ranges::replace(names.emplace_back(column.name), '-', '_');
    if (column.is_loss) names.back() += kLossSuffix;
  }
  return fmt::format("{}{}", kCounterColumns, fmt::join(names, ","));
}

HistoryColumns columns_in(std::span<const std::string_view> lines) {
  const auto found = std::ranges::find_if(lines, [](std::string_view line) {
    return line.starts_with(kCounterColumns) && line.size() <= kLongestHeading;
  });
  if (found == lines.end()) return first_columns();
  HistoryColumns columns;
  for (std::string_view rest = found->substr(kCounterColumns.size()); !rest.empty();) {
    std::string_view cell = take_cell(rest);
    const bool is_loss = cell.ends_with(kLossSuffix);
    if (is_loss) cell.remove_suffix(kLossSuffix.size());
    columns.push_back({std::string(cell), is_loss});
    std::ranges::replace(columns.back().name, '_', '-');
  }
  return columns;
}

void require_known_version(std::span<const std::string_view> lines, const Path& file) {
  if (!lines.empty() && lines[0].starts_with("# kiai-") && trim(lines[0]) != kHistoryVersion) {
    throw Error(fmt::format("{} is of a newer format; upgrade kiai", file.string()));
  }
}

// Without the last line, if that is still being written or was cut off.
std::string read_whole_lines(const Path& file) {
  std::string text = read_file(file, kMaxHistoryBytes);
  text.resize(text.rfind('\n') + 1);
  return text;
}

// Returns the file's columns. Earlier lines get zeros in the new ones, so that it stays a table.
HistoryColumns add_columns(const Path& file, const HistoryColumns& wanted) {
  HistoryColumns columns = first_columns();
  try {
    std::error_code missing;
    const std::string text = std::filesystem::exists(file, missing) ? read_whole_lines(file) : "";
    const std::vector<std::string_view> lines = split_lines(text);
    require_known_version(lines, file);
    HistoryColumns widened = columns = columns_in(lines);
    std::string zeros;
    for (const HistoryColumn& column : wanted) {
      if (std::ranges::count(widened, column) > 0) continue;
      widened.push_back(column);
      zeros += ",0";
    }
    if (zeros.empty()) return columns;

    std::string table = fmt::format("{}\n{}\n", kHistoryVersion, heading_for(widened));
    for (const std::string_view line : lines) {
      if (line.starts_with("# kiai-") || line.starts_with(kCounterColumns)) continue;
      table += fmt::format("{}{}\n", trim(line), line.starts_with('#') ? "" : zeros);
    }
    write_file_atomically(file, table);
    return widened;
  } catch (const Error&) {
    return columns;  // The file is as it was.
  }
}

// Ready for a new line.
Descriptor open_history(const Path& directory) {
  Descriptor file(directory / kHistoryName, Access::kAppend);
  const std::int64_t size = file.size();
  char last = '\n';
  if (size == 0) {
    file.write_all(fmt::format("{}\n{}\n", kHistoryVersion, heading_for(first_columns())));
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

std::optional<HistoryPoint> parse_history_line(std::string_view line,
                                               const HistoryColumns& columns) {
  const auto read = [&line]<class T>(T& field) {
    const std::optional<T> value = parse_number<T>(take_cell(line));
    field = value.value_or(0);
    return value.has_value();
  };
  HistoryPoint point;
  const bool is_whole = read(point.seconds) && read(point.goal_seconds) && read(point.games) &&
                        read(point.steps) && read(point.samples) && read(point.evaluations);
  if (!is_whole) return std::nullopt;
  // The first release writes only its two losses, whatever the heading says.
  for (std::size_t i = 0; i < columns.size() && (i < 2 || !line.empty()); ++i) {
    double value = 0;
    if (!read(value)) return std::nullopt;
    NamedLosses& figures = columns[i].is_loss ? point.losses : point.measures;
    if (value != 0) figures.emplace_back(columns[i].name, value);
  }
  return point;
}

}  // namespace

double loss_named(const NamedLosses& losses, std::string_view name) {
  const auto found = std::ranges::find(losses, name, &NamedLosses::value_type::first);
  return found == losses.end() ? 0 : found->second;
}

std::string format_losses(std::span<const NamedLosses::value_type> losses) {
  std::string text;
  for (const auto& [name, value] : losses) {
    text += fmt::format("{}{} {:.2f}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

double history_interval(double seconds) { return std::clamp(seconds / 200, 1.0, 300.0); }

HistoryWriter::HistoryWriter(const Path& directory, const std::vector<std::string>& loss_names,
                             const std::vector<std::string>& measure_names)
    : columns_(add_columns(directory / kHistoryName, columns_for(loss_names, measure_names))),
      file_(open_history(directory)) {
  // A reader that tested the run's own lock could make a starting trainer fail.
  file_.mark_as_writer();
}

bool HistoryWriter::is_due(const HistoryPoint& point) const {
  const bool ends = point.seconds >= point.goal_seconds && !has_reached_goal_;
  return point.seconds >= due_seconds_ || ends;
}

void HistoryWriter::add(const HistoryPoint& point) {
  has_reached_goal_ |= point.seconds >= point.goal_seconds;
  due_seconds_ = point.seconds + history_interval(point.seconds);
  std::string line = fmt::format("{:.3f},{:.3f},{},{},{},{}", point.seconds, point.goal_seconds,
                                 point.games, point.steps, point.samples, point.evaluations);
  for (const auto& [name, is_loss] : columns_) {
    const double value = loss_named(is_loss ? point.losses : point.measures, name);
    line += !std::isfinite(value) ? ",0"
            : is_loss             ? fmt::format(",{:.4f}", value)
                                  : fmt::format(",{:.5g}", value);
  }
  const bool is_written = file_.write_all(line + '\n');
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

  const std::string text = read_whole_lines(file);
  const std::vector<std::string_view> lines = split_lines(text);
  require_known_version(lines, file);
  const HistoryColumns columns = columns_in(lines);
  for (const std::string_view line : lines) {
    if (std::optional<HistoryEvent> event = parse_history_event(line)) {
      if (!history.points.empty()) event->after = history.points.back();
      history.events.push_back(*event);
    }
    const std::optional<HistoryPoint> point = parse_history_line(line, columns);
    if (!point) continue;
    while (!history.points.empty() && history.points.back().seconds >= point->seconds) {
      history.points.pop_back();
    }
    history.points.push_back(*point);
  }
  return history;
}

}  // namespace kiai::data
