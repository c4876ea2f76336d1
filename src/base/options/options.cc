#include "base/options/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>
#include <span>
#include <sstream>

#include "base/error.h"
#include "base/options/config_file.h"
#include "base/os/descriptor.h"
#include "base/text/text.h"

namespace kiai {
namespace {

// Whole numbers may also be written as 2.5e5 or 4.0.
template <class T>
std::optional<T> parse_in_range(std::string_view text, Range<T> range) {
  if (const auto exact = parse_number<T>(text)) {
    return *exact >= range.min && *exact <= range.max ? exact : std::nullopt;
  }
  const auto real = parse_number<double>(text);
  if (!real || std::fabs(*real) > 0x1p53 || *real != std::floor(*real)) return std::nullopt;
  if (*real < static_cast<double>(range.min) || *real > static_cast<double>(range.max)) {
    return std::nullopt;
  }
  return static_cast<T>(*real);
}

template <class T>
Option number_option(std::string name, T& field, Range<T> range, std::string help) {
  const auto parse = [&field, range](std::string_view text) {
    const std::optional<T> value = parse_in_range(text, range);
    field = value.value_or(field);
    return value.has_value();
  };
  return {std::move(name),
          Option::Kind::kNumber,
          fmt::format("{} from {} to {}", std::is_integral_v<T> ? "a whole number" : "a number",
                      range.min, range.max),
          std::move(help),
          parse,
          [&field] { return fmt::format("{}", field); }};
}

using PathChange = Path (*)(const Path&);

Path last_part(const Path& path) {
  return (path.has_filename() ? path : path.parent_path()).filename();
}

Path from_root(const Path& path) { return absolute_path(path).lexically_normal(); }

std::string with_changed_paths(const Option& option, const std::string& value, PathChange change) {
  if (!option.paths || std::ranges::count(option.paths->words, value) > 0) return value;
  const char separator = option.paths->separator;
  std::string changed;
  std::istringstream list(value);
  for (std::string path; std::getline(list, path, separator);) {
    if (path.empty()) continue;
    path = change(path).string();
    if (path.find(separator) != std::string::npos) {
      throw UsageError(fmt::format("{} cannot name {}, since '{}' separates its paths; rename it",
                                   option.name, path, separator));
    }
    if (!changed.empty()) changed += separator;
    changed += path;
  }
  return changed;
}

// The items of "a, b or c" that are single words.
std::vector<std::string> words_accepted_by(const Option& option) {
  std::string list = option.accepts;
  if (const std::size_t last = list.rfind(" or "); last != std::string::npos) {
    list.replace(last, 3, ",");
  }
  std::vector<std::string> words;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    if (split_words(item).size() == 1) words.emplace_back(trim(item));
  }
  return words;
}

// The fewest insertions, deletions, changes of a letter and swaps of neighbours that turn one word
// into the other: the optimal string alignment distance.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& cost = table[i][j];
      cost = i + j;
      if (i == 0 || j == 0) continue;
      cost = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                       table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost = std::min(cost, table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

}  // namespace

std::string Option::show_to_user() const {
  const std::string value = show();
  return value == "0" && !zero_word.empty() ? zero_word : value;
}

void Options::add(std::string name, int& field, Range<int> range, std::string help) {
  add(number_option(std::move(name), field, range, std::move(help)));
}

void Options::add(std::string name, std::int64_t& field, Range<std::int64_t> range,
                  std::string help) {
  add(number_option(std::move(name), field, range, std::move(help)));
}

void Options::add(std::string name, float& field, Range<float> range, std::string help) {
  add(number_option(std::move(name), field, range, std::move(help)));
}

void Options::add(std::string name, double& field, Range<double> range, std::string help) {
  add(number_option(std::move(name), field, range, std::move(help)));
}

// NOLINTBEGIN(performance-unnecessary-value-param): clang-tidy misses the moves in a template.
template <class Field>
void Options::add_or_word(const char* word, std::string name, Field& field,
                          typename NumberOf<Field>::Type most, std::string help) {
  using Number = typename NumberOf<Field>::Type;
  const auto parse = [&field, word, most](std::string_view text) {
    const std::optional<Number> value =
        parse_in_range<Number>(to_lower(text) == word ? "0" : text, {0, most});
    if (!value) return false;
    const Number number = *value;
    field = number == 0 ? Field() : Field(number);
    return true;
  };
  const auto show = [&field] {
    return fmt::format("{}", std::optional<Number>(field).value_or(0));
  };
  std::string accepts = std::is_integral_v<Number> ? "a whole number from 1" : "a positive number";
  // Limits that only the type sets would be noise.
  if (static_cast<double>(most) < INT_MAX) {
    accepts += fmt::format(" {} {}", std::is_integral_v<Number> ? "to" : "up to", most);
  }
  add({.name = std::move(name),
       .kind = Option::Kind::kNumber,
       .accepts = fmt::format("{}, or {}", accepts, word),
       .help = std::move(help),
       .parse = parse,
       .show = show,
       .choices = {word},
       .zero_word = word});
}
// NOLINTEND(performance-unnecessary-value-param)

template void Options::add_or_word(const char*, std::string, int&, int, std::string);
template void Options::add_or_word(const char*, std::string, std::int64_t&, std::int64_t,
                                   std::string);
template void Options::add_or_word(const char*, std::string, float&, float, std::string);
template void Options::add_or_word(const char*, std::string, std::optional<int>&, int, std::string);
template void Options::add_or_word(const char*, std::string, std::optional<std::int64_t>&,
                                   std::int64_t, std::string);
template void Options::add_or_word(const char*, std::string, std::optional<double>&, double,
                                   std::string);

void Options::add_flag(std::string name, bool& field, std::string help) {
  const auto parse = [&field](std::string_view text) {
    const std::string word = to_lower(text);
    if (word != "true" && word != "false") return false;
    field = word == "true";
    return true;
  };
  add({std::move(name), Option::Kind::kFlag, "true or false", std::move(help), parse,
       [&field] { return std::string(field ? "true" : "false"); }});
}

void Options::add_text(std::string name, std::string& field, std::string accepts,
                       std::string help) {
  const auto parse = [&field](std::string_view text) { return !(field = text).empty(); };
  add({std::move(name), Option::Kind::kText, std::move(accepts), std::move(help), parse,
       [&field] { return field; }});
}

void Options::add_optional_text(std::string name, std::string& field, std::string accepts,
                                std::string help) {
  add_text(std::move(name), field, std::move(accepts), std::move(help));
  all_.back().parse = [&field](std::string_view text) {
    field = text;
    return true;
  };
}

void Options::add_list(std::string name, std::vector<std::string>& field, std::string accepts,
                       std::string help) {
  const auto parse = [&field](std::string_view text) { return !field.emplace_back(text).empty(); };
  add({std::move(name), Option::Kind::kList, std::move(accepts), std::move(help), parse,
       [] { return std::string(); }});
}

void Options::add_argument(std::string name, std::string& field, std::string help) {
  add_text(std::move(name), field, "text that is not empty", std::move(help));
  all_.back().kind = Option::Kind::kArgument;
}

void Options::add(Option option) {
  option.group = group_;
  all_.push_back(std::move(option));
}

void Options::remove(std::string_view name) {
  std::erase_if(all_, [&](const Option& option) { return option.name == name; });
}

bool Options::has(std::string_view name) const {
  return std::ranges::find(all_, name, &Option::name) != all_.end();
}

const Option& Options::find(std::string_view name) const {
  std::string spelling(name);
  std::ranges::replace(spelling, '_', '-');
  const auto found = std::ranges::find(all_, spelling, &Option::name);
  if (found != all_.end()) return *found;
  std::vector<std::string> names;
  names.reserve(all_.size());
  for (const Option& option : all_) names.push_back(option.name);
  if (const std::optional<std::string> meant = nearest_word(spelling, names)) {
    throw UsageError(fmt::format("there is no option '{}'; did you mean '{}'?", name, *meant));
  }
  throw UsageError(fmt::format("there is no option '{}'; use {}", name, list_choices(names)));
}

void Options::set(std::string_view name, std::string_view value) const {
  const Option& option = find(name);
  if (option.parse(value)) return;
  const std::optional<std::string> meant = nearest_word(value, words_accepted_by(option));
  const std::string advice =
      meant && *meant != value ? fmt::format("did you mean '{}'? Give", *meant) : "give";
  throw UsageError(
      fmt::format("{} cannot be '{}'; {} {}", option.name, value, advice, option.accepts));
}

void Options::set(const Settings& settings) const {
  for (const auto& [name, value] : settings) set(name, value);
}

std::string Options::to_toml() const {
  std::string toml;
  for (const Option& option : all_) toml += toml_line(option, option.show());
  return toml;
}

std::string Options::to_public_toml() const {
  std::string toml;
  for (const Option& option : all_) {
    toml += toml_line(option, with_changed_paths(option, option.show(), last_part));
  }
  return toml;
}

Settings Options::with_absolute_paths(Settings settings) const {
  for (auto& [name, value] : settings) value = with_changed_paths(find(name), value, from_root);
  return settings;
}

std::string Options::list_choices(const std::vector<std::string>& names) {
  if (names.size() < 2) return names.empty() ? "none" : names.front();
  const std::span<const std::string> leading(names.data(), names.size() - 1);
  return fmt::format("{} or {}", fmt::join(leading, ", "), names.back());
}

std::pair<std::string_view, std::string_view> split_assignment(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(fmt::format("'{}' has no value; write it as NAME=VALUE", assignment));
  }
  return {trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1))};
}

std::optional<std::string> nearest_word(std::string_view typed,
                                        const std::vector<std::string>& candidates) {
  constexpr std::size_t kLettersPerSlip = 3;
  constexpr std::size_t kLongestWord = 64;
  if (typed.size() > kLongestWord) return std::nullopt;
  const std::string word = to_lower(typed);
  const std::size_t most_slips = word.size() / kLettersPerSlip;
  std::optional<std::string> nearest;
  std::size_t least_slips = most_slips + 1;
  for (const std::string& candidate : candidates) {
    const std::string other = to_lower(candidate);
    std::size_t slips = edit_distance(word, other);
    // A word that was cut short is near too, but any with fewer slips is nearer.
    if (most_slips > 0 && other.starts_with(word)) slips = std::min(slips, most_slips);
    if (slips >= least_slips) continue;
    least_slips = slips;
    nearest = candidate;
  }
  return nearest;
}

}  // namespace kiai
