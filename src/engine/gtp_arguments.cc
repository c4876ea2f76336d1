#include "engine/gtp_arguments.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "go/notation.h"

namespace kiai {

std::string_view GtpArguments::text(int count) const {
  return {word(0).begin(), word(count - 1).end()};
}

int GtpArguments::count(int index) const {
  const std::optional<int> value = parse_number<int>(word(index));
  if (!value || *value < 0) reject(index, "a whole number from 0");
  return *value;
}

double GtpArguments::number(int index) const {
  const std::optional<double> value = parse_number<double>(word(index));
  if (!value) reject(index, "a number");
  return *value;
}

Color GtpArguments::color(int index) const {
  const std::optional<Color> value = parse_color(word(index));
  if (!value) reject(index, "black or white");
  return *value;
}

Move GtpArguments::move(int index, BoardSize size) const {
  const std::optional<Move> value = parse_move(word(index), size);
  if (!value) reject(index, fmt::format("a point of the {} board", format_board_size(size)));
  return *value;
}

void GtpArguments::reject(int index, std::string_view expected) const {
  throw Error(fmt::format("syntax error: give {}, not '{}'", expected, word(index)));
}

}  // namespace kiai
