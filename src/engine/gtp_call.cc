#include "engine/gtp_call.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "go/notation.h"

namespace kiai {

std::string_view GtpCall::text(int begin, int end) const {
  return begin < end ? std::string_view(words[begin].begin(), words[end - 1].end()) : "";
}

int GtpCall::count(int index) const {
  const std::optional<int> value = parse_number<int>(word(index));
  if (!value || *value < 0) reject(index, "a whole number from 0");
  return *value;
}

double GtpCall::number(int index) const {
  const std::optional<double> value = parse_number<double>(word(index));
  if (!value) reject(index, "a number");
  return *value;
}

bool GtpCall::flag(int index) const {
  const std::string value = to_lower(word(index));
  if (value != "true" && value != "false") reject(index, "true or false");
  return value == "true";
}

Color GtpCall::color(int index) const {
  const std::optional<Color> value = parse_color(word(index));
  if (!value) reject(index, "black or white");
  return *value;
}

Move GtpCall::move(int index) const {
  const BoardSize board = session.position().size();
  const std::optional<Move> value = parse_move(word(index), board);
  if (!value) reject(index, fmt::format("a point of the {} board", format_board_size(board)));
  return *value;
}

void GtpCall::reject(int index, std::string_view expected) const {
  if (index >= size()) throw Error(fmt::format("syntax error: add {}", expected));
  throw Error(fmt::format("syntax error: give {}, not '{}'", expected, word(index)));
}

}  // namespace kiai
