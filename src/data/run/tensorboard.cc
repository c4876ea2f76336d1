#include "data/run/tensorboard.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>
#include <protozero/pbf_writer.hpp>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/io/bytes.h"
#include "base/stopwatch.h"
#include "base/text/text.h"

namespace kiai::data {
namespace {

// TensorBoard reads a folder's files in the order of their names.
constexpr std::string_view kEventFilePrefix = "events.out.tfevents.";
// A TensorBoard that is running may stall if the file that it follows is deleted. So earlier files
// are emptied, and this many stay.
constexpr std::ptrdiff_t kEmptiedFiles = 4;

// The numbers of the fields in TensorFlow's event.proto and summary.proto.
namespace event_field {
constexpr int kWallTime = 1;
constexpr int kStep = 2;
constexpr int kFileVersion = 3;
constexpr int kSummary = 5;
constexpr int kSessionLog = 7;
constexpr int kSessionStatus = 1;
constexpr int kSummaryValue = 1;
constexpr int kValueTag = 1;
constexpr int kSimpleValue = 2;
}  // namespace event_field

// Followed by their CRC-32C, masked as in a TFRecord.
std::string with_masked_crc(std::string bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  append_bytes(bytes, std::rotr(static_cast<std::uint32_t>(crc.checksum()), 15) + 0xA282EAD8U);
  return bytes;
}

// `fill` adds the event's content.
std::string event_record(double wall_time, std::int64_t step, const auto& fill) {
  std::string bytes;
  protozero::pbf_writer event(bytes);
  event.add_double(event_field::kWallTime, wall_time);
  event.add_int64(event_field::kStep, step);
  fill(event);
  std::string length;
  append_bytes(length, std::uint64_t{bytes.size()});
  return with_masked_crc(length) + with_masked_crc(bytes);
}

// The start of a session at step 0 makes a running TensorBoard drop what earlier files showed.
std::string opening_records(double wall_time) {
  constexpr int kStart = 1;
  return event_record(wall_time, 0,
                      [](protozero::pbf_writer& event) {
                        event.add_string(event_field::kFileVersion, "brain.Event:2");
                      }) +
         event_record(wall_time, 0, [](protozero::pbf_writer& event) {
           protozero::pbf_writer(event, event_field::kSessionLog)
               .add_enum(event_field::kSessionStatus, kStart);
         });
}

std::string scalars_record(double wall_time, std::int64_t step, const NamedLosses& by_tag) {
  if (by_tag.empty()) return "";
  return event_record(wall_time, step, [&](protozero::pbf_writer& event) {
    protozero::pbf_writer summary(event, event_field::kSummary);
    for (const auto& [tag, number] : by_tag) {
      protozero::pbf_writer value(summary, event_field::kSummaryValue);
      value.add_string(event_field::kValueTag, tag);
      value.add_float(event_field::kSimpleValue, static_cast<float>(number));
    }
  });
}

std::string tag_of_measure(const std::string& name) {
  if (name.starts_with(kHeldOutPrefix)) return "held-out/" + name.substr(kHeldOutPrefix.size());
  return (name == kTotalLossName ? "loss/" : "training/") + name;
}

// Up to that step, with at most one point for each step.
std::vector<HistoryPoint> points_in_step_order(const Path& run, std::int64_t last_step) {
  std::vector<HistoryPoint> points;
  for (HistoryPoint& point : read_history(run / kHistoryName).points) {
    while (!points.empty() && points.back().steps > point.steps) points.pop_back();
    if (point.steps > last_step) continue;
    if (points.empty() || points.back().steps < point.steps) {
      points.push_back(std::move(point));
    } else if (!point.losses.empty() || !point.measures.empty()) {
      points.back() = std::move(point);
    }
  }
  return points;
}

Path event_file(std::int64_t number) {
  return Path(kTensorBoardName) / fmt::format("{}{:010}.kiai", kEventFilePrefix, number);
}

// In rising order. Other programs' files are left out.
std::vector<std::int64_t> event_file_numbers(const Path& run) {
  std::vector<std::int64_t> numbers;
  for (const Path& file : std::filesystem::directory_iterator(run / kTensorBoardName)) {
    const std::string stem = file.stem().string();
    const auto number = parse_number<std::int64_t>(stem.substr(stem.rfind('.') + 1));
    if (number && file == run / event_file(*number)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

TensorBoardWriter::TensorBoardWriter(const OpenFolder& run, const HistoryPoint& start)
    : run_(run), origin_(wall_seconds() - start.seconds), last_(start) {
  rewrite();
}

void TensorBoardWriter::add(const HistoryPoint& point) {
  if (!file_) return;
  try {
    // Or the next record would continue a torn one.
    if (!file_.write_all(events_of(point) + events_of_new_ratings())) file_ = Descriptor();
  } catch (const Error&) {
    file_ = Descriptor();
  }
}

void TensorBoardWriter::rewrite() try {
  file_ = Descriptor();
  run_.require_unmoved();
  make_directory(run_.path() / kTensorBoardName);
  if (!index_) index_.emplace(run_.path(), /*create=*/false);
  const std::vector<HistoryPoint> points = points_in_step_order(run_.path(), last_.steps);
  const HistoryPoint now = std::exchange(last_, {});
  std::string events = opening_records(origin_);
  for (const HistoryPoint& point : points) events += events_of(point);
  last_ = now;
  last_rated_step_ = -1;
  events += events_of_new_ratings();

  const std::vector<std::int64_t> earlier = event_file_numbers(run_.path());
  const auto second = static_cast<std::int64_t>(wall_seconds());
  const Path name = event_file(earlier.empty() ? second : std::max(second, earlier.back() + 1));
  // Not under a temporary name, which TensorBoard would read too.
  Descriptor file = run_.open(name, Access::kCreate);
  if (!file || !file.write_all(events)) return run_.remove(name);
  file_ = std::move(file);
  for (auto number = earlier.rbegin(); number != earlier.rend(); ++number) {
    run_.open(event_file(*number), Access::kReplace);
    if (number - earlier.rbegin() >= kEmptiedFiles) run_.remove(event_file(*number));
  }
} catch (const std::runtime_error&) {
  file_ = Descriptor();
}

std::string TensorBoardWriter::events_of(const HistoryPoint& point) {
  if (point.steps <= last_.steps) return "";
  NamedLosses by_tag;
  for (const auto& [name, loss] : point.losses) {
    if (loss != 0) by_tag.emplace_back("loss/" + name, loss);
  }
  for (const auto& [name, measure] : point.measures) {
    if (measure != 0) by_tag.emplace_back(tag_of_measure(name), measure);
  }
  const auto add_speed = [&](const char* tag, std::int64_t HistoryPoint::* counter) {
    const auto count = static_cast<double>(point.*counter - last_.*counter);
    const double seconds = point.seconds - last_.seconds;
    if (seconds > 0 && count >= 0) by_tag.emplace_back(tag, count / seconds);
  };
  add_speed("speed/evaluations", &HistoryPoint::evaluations);
  add_speed("speed/games", &HistoryPoint::games);
  add_speed("speed/samples", &HistoryPoint::samples);
  last_ = point;
  return scalars_record(origin_ + point.seconds, point.steps, by_tag);
}

std::string TensorBoardWriter::events_of_new_ratings() {
  std::string events;
  for (const NetEntry& net : index_->rated_nets()) {
    if (net.steps <= last_rated_step_) continue;
    last_rated_step_ = net.steps;
    events +=
        scalars_record(origin_ + net.seconds, net.steps,
                       {{"rating/elo", net.rating->elo}, {"rating/error", net.rating->error}});
  }
  return events;
}

}  // namespace kiai::data
