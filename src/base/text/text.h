// Locale-free parsing and short human-readable numbers.
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiai {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string_view> split_words(std::string_view text);

// The whole of `text` as a finite number.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value)) return std::nullopt;
  }
  return value;
}

// One or more whole numbers from 0 up, as in "1,2,4".
std::optional<std::vector<int>> parse_counts(std::string_view text);

// 950, 12.3k, 4.56M.
std::string format_count(double count);

// 4:07, 1:02:03.
std::string format_duration(double seconds);

// `word` in a form that a POSIX shell reads back as one word.
std::string shell_quote(std::string_view word);

}  // namespace kiai
