#include "base/options/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
      throw UsageError(fmt::format("{} cannot name {}, since '{}' parts its paths; rename it",
                                   option.name, path, separator));
    }
    if (!changed.empty()) changed += separator;
    changed += path;
  }
  return changed;
}

std::string toml_line(const Option& option, const std::string& value) {
  const bool bare = option.kind == Option::Kind::kNumber || option.kind == Option::Kind::kFlag;
  return fmt::format("{} = {}\n", option.name, bare ? value : toml_string(value));
}

}  // namespace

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

const Option& Options::find(std::string_view name) const {
  std::string spelling(name);
  std::ranges::replace(spelling, '_', '-');
  const auto found = std::ranges::find(all_, spelling, &Option::name);
  if (found != all_.end()) return *found;
  std::vector<std::string> names;
  names.reserve(all_.size());
  for (const Option& option : all_) names.push_back(option.name);
  throw UsageError(fmt::format("there is no option '{}'; use {}", name, list_choices(names)));
}

void Options::set(std::string_view name, std::string_view value) const {
  const Option& option = find(name);
  if (!option.parse(value)) {
    throw UsageError(fmt::format("{} cannot be '{}'; give {}", option.name, value, option.accepts));
  }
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

}  // namespace kiai
