#include "net/formats/word_reader.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "base/text/text.h"

namespace kiai::net {
namespace {

constexpr std::size_t kMaxWordBytes = 1024;
constexpr std::string_view kRawFloatsMark = "@BIN@";

bool is_space_byte(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

std::string as_printable(std::string_view word) {
  std::string text(word);
  std::ranges::replace_if(text, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  return text;
}

std::string excerpt_of(std::string_view word) { return as_printable(word.substr(0, 24)); }

}  // namespace

std::string_view WordReader::skip_space() {
  for (;; stream_.skip(1)) {
    const std::string_view ahead = stream_.peek(kMaxWordBytes + 1);
    if (ahead.empty() || !is_space_byte(ahead.front())) return ahead;
    if (ahead.front() == '\n') ++line_;
  }
}

bool WordReader::at_line_end() {
  for (;; stream_.skip(1)) {
    const std::string_view ahead = stream_.peek();
    if (ahead.empty() || ahead.front() == '\n' || ahead.front() == '\r') return true;
    if (!is_space_byte(ahead.front())) return false;
  }
}

std::string_view WordReader::raw_word() {
  const std::string_view ahead = skip_space().substr(0, kMaxWordBytes + 1);
  if (ahead.empty()) throw Error("it is cut off");
  const std::string_view word(ahead.begin(), std::ranges::find_if(ahead, is_space_byte));
  if (word.size() > kMaxWordBytes) {
    throw Error(fmt::format("the word '{}' has over {} bytes", excerpt_of(word), kMaxWordBytes));
  }
  stream_.skip(word.size());
  return word;
}

std::string WordReader::word() { return as_printable(raw_word()); }

int WordReader::integer(std::string_view meaning, int min, int max) {
  const std::string_view word = raw_word();
  const std::optional<int> value = parse_number<int>(word);
  if (value && *value >= min && *value <= max) return *value;
  throw Error(
      fmt::format("{} is {}, and kiai takes {}", meaning, excerpt_of(word),
                  min == max ? fmt::format("only {}", min) : fmt::format("{} to {}", min, max)));
}

float WordReader::number() {
  const std::string_view ahead = skip_space().substr(0, kMaxWordBytes);
  float value = 0;
  const auto [stop, error] = std::from_chars(ahead.data(), ahead.data() + ahead.size(), value);
  const std::size_t length = stop - ahead.data();
  if (error == std::errc() && length < ahead.size() && is_space_byte(*stop) &&
      std::isfinite(value)) {
    stream_.skip(length);
    return value;
  }
  // The rare forms: the file's last word, a plus sign, a number too small for a float.
  const std::string_view word = raw_word();
  const std::optional<double> wide = parse_number<double>(word);
  if (wide && std::abs(*wide) <= std::numeric_limits<float>::max())
    return static_cast<float>(*wide);
  throw Error(fmt::format("'{}' is not a finite number", excerpt_of(word)));
}

void WordReader::read_array(std::size_t count, std::vector<float>& values) {
  if (count > kMaxArray) {
    throw Error(fmt::format("it claims {} weights, and a layer may have {}", count, kMaxArray));
  }
  if (!skip_space().starts_with(kRawFloatsMark)) {
    values.clear();
    while (values.size() < count) values.push_back(number());
    return;
  }
  stream_.skip(kRawFloatsMark.size());
  stream_.read(count, values);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw Error("a weight is not a finite number");
  }
}

void WordReader::read_line(std::vector<float>& values) {
  values.clear();
  do {
    if (values.size() == kMaxArray) throw Error(fmt::format("it has over {} numbers", kMaxArray));
    values.push_back(number());
  } while (!at_line_end());
}

void WordReader::finish() {
  if (!is_at_end()) throw Error("more follows the end of the net");
}

}  // namespace kiai::net
