#include "search/clock/time_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/io/file_endings.h"
#include "base/log.h"
#include "base/text/lines.h"
#include "base/text/text.h"

namespace kiai::search {
namespace {

constexpr std::string_view kVisitLogTag = "kiai-visits";
constexpr std::string_view kVisitLogVersion = "1";
constexpr std::uintmax_t kMaxVisitLogBytes = 1 << 30;
constexpr std::size_t kMaxLoggedMoves = 1000;

template <class T>
T logged_number(std::string_view word, T highest) {
  const std::optional<T> number = parse_number<T>(word);
  if (number && *number >= 0 && *number <= highest) return *number;
  throw Error(fmt::format("'{:.40}' is not a number from 0 to {}", word, highest));
}

RootSample parse_root_sample(std::span<const std::string_view> words) {
  constexpr std::int64_t kMaxCount = std::int64_t{1} << 50;
  if (words.size() < 2 || (words.size() - 2) % 3 != 0 || words.size() > 3 * kMaxLoggedMoves) {
    throw Error("expected PLAYOUTS SECONDS, then MOVE VISITS WIN_RATE for each move");
  }
  RootSample sample{logged_number(words[0], kMaxCount), logged_number(words[1], 1e9), {}};
  for (std::size_t i = 2; i < words.size(); i += 3) {
    sample.moves.push_back({std::string(words[i]), logged_number(words[i + 1], kMaxCount),
                            logged_number(words[i + 2], 1.0F)});
  }
  return sample;
}

void read_visit_line(std::span<const std::string_view> words, std::vector<SearchTrace>& traces) {
  if (words.empty()) return;
  if (words[0] == kVisitLogTag) {
    if (words.size() < 2 || words[1] != kVisitLogVersion) {
      throw Error(fmt::format("only version {} can be read; update kiai", kVisitLogVersion));
    }
    traces.emplace_back();
    return;
  }
  if (traces.empty()) throw Error("this is no visit log; make one with `kiai gtp --visit-log`");
  RootSample sample = parse_root_sample(words);
  if (!traces.back().empty() && sample.playouts <= traces.back().back().playouts) {
    throw Error("the playouts of a search must rise");
  }
  traces.back().push_back(std::move(sample));
}

}  // namespace

std::int64_t RootSample::visits() const {
  std::int64_t total = 0;
  for (const Entry& entry : moves) total += entry.visits;
  return total;
}

VisitLog::VisitLog(Path path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) {
    require_fitting_ending(path_.string(), {".txt"}, "a visit log is text, so name it NAME.log");
  }
  file_ = Descriptor(path_, Access::kAppend);
  if (!file_) throw Error(fmt::format("cannot open {}: {}", path_.string(), last_system_error()));
}

void VisitLog::add(std::string_view title, std::span<const RootSample> trace) const {
  std::string text = fmt::format("{} {} {}\n", kVisitLogTag, kVisitLogVersion, title);
  for (const RootSample& sample : trace) {
    text += fmt::format("{} {:.4f}", sample.playouts, sample.seconds);
    for (const auto& [move, visits, win_rate] : sample.moves) {
      text += fmt::format(" {} {} {:.4f}", move, visits, std::clamp(win_rate, 0.0F, 1.0F));
    }
    text += '\n';
  }
  if (file_.write_all(text)) return;
  log_line(fmt::format("cannot write {}: {}", path_.string(), last_system_error()));
}

std::vector<SearchTrace> read_visit_log(const Path& path) {
  const std::string bytes = read_file(path, kMaxVisitLogBytes);
  std::vector<SearchTrace> traces;
  int number = 0;
  for (const std::string_view line : split_lines(bytes)) {
    ++number;
    try {
      read_visit_line(split_words(line), traces);
    } catch (const Error& error) {
      throw Error(fmt::format("{}, line {}: {}", path.string(), number, error.what()));
    }
  }
  return traces;
}

}  // namespace kiai::search
