#include "net/formats/leela/lines.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "net/graph/graph.h"

namespace kiai::net {

void WeightLines::read_all() {
  constexpr int kMostLines = 4 * Graph::kMaxOps;
  std::vector<float> numbers;
  while (!words_.is_at_end()) {
    if (left() == kMostLines) throw Error(fmt::format("it has over {} lines", kMostLines));
    words_.read_line(numbers);
    lines_.push_back({words_.line(), numbers});
  }
}

std::int64_t WeightLines::length(int ahead) {
  if (ahead >= left()) {
    place_ = 0;
    throw Error("it is cut off");
  }
  place_ = lines_[ahead].place;
  return std::ssize(lines_[ahead].numbers);
}

int WeightLines::rows(int ahead, std::int64_t row_length) {
  const std::int64_t count = length(ahead);
  if (count % row_length == 0) return static_cast<int>(count / row_length);
  throw Error(fmt::format("it has {} numbers where a multiple of {} belongs", count, row_length));
}

std::vector<float> WeightLines::take(std::int64_t count) {
  if (length(0) != count) {
    throw Error(fmt::format("it has {} numbers where {} belong", length(0), count));
  }
  std::vector<float> numbers = std::move(lines_.front().numbers);
  lines_.pop_front();
  return numbers;
}

}  // namespace kiai::net
