#include "data/games/labels.h"

#include <algorithm>
#include <cmath>

namespace kiai::data {
namespace {

template <class T>
void append_label_list(std::string& out, const std::vector<T>& list) {
  append_bytes(out, static_cast<std::uint8_t>(!list.empty()));
  out += bytes_of<T>(list);
}

template <class T, class Check>
std::vector<T> read_label_list(ByteReader& reader, std::size_t count, Check is_valid) {
  if (reader.read<std::uint8_t>() == 0) return {};
  // The bytes are taken first, so that a false count allocates nothing.
  ByteReader entries(reader.take(count * sizeof(T)));
  std::vector<T> list(count);
  for (T& entry : list) entry = entries.read<T>();
  if (!std::ranges::all_of(list, is_valid)) throw Error("a game in it has a malformed label");
  return list;
}

}  // namespace

void append_labels(std::string& out, const Labels& labels) {
  append_bytes(out, labels.teacher);
  append_label_list(out, labels.chances);
  append_label_list(out, labels.points);
  append_label_list(out, labels.ownership);
}

Labels read_labels(ByteReader& reader, std::size_t turns, int area) {
  constexpr float kRounding = 1e-3F;
  Labels labels{reader.read<Digest>()};
  labels.chances = read_label_list<Labels::Chances>(reader, turns, [](Labels::Chances chances) {
    return chances.win >= 0 && chances.loss >= 0 && chances.win + chances.loss <= 1 + kRounding;
  });
  labels.points = read_label_list<Labels::Points>(reader, turns, [](Labels::Points points) {
    return std::fabs(points.score) <= Labels::kMostPoints &&
           std::fabs(points.lead) <= Labels::kMostPoints;
  });
  labels.ownership = read_label_list<std::uint8_t>(
      reader, turns * area, [](std::uint8_t share) { return share <= Labels::kFullyOwned; });
  return labels;
}

}  // namespace kiai::data
