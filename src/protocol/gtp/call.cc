#include "protocol/gtp/call.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text/text.h"
#include "go/notation.h"

namespace kiai::protocol {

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

go::Color GtpCall::color(int index) const {
  const std::optional<go::Color> value = go::parse_color(word(index));
  if (!value) reject(index, "black or white");
  return *value;
}

go::Move GtpCall::move(int index) const {
  const go::BoardSize board = session.position().size();
  const std::optional<go::Move> value = go::parse_move(word(index), board);
  if (!value) reject(index, fmt::format("a point of the {} board", go::format_board_size(board)));
  return *value;
}

void GtpCall::reject(int index, std::string_view expected) const {
  if (index >= size()) throw Error(fmt::format("syntax error: add {}", expected));
  throw Error(fmt::format("syntax error: give {}, not '{}'", expected, word(index)));
}

}  // namespace kiai::protocol
