#include "protocol/compat/katago_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/options/config_file.h"

namespace kiai::protocol {
namespace {

[[noreturn]] void fail_at(std::string_view place, std::string_view cause) {
  throw UsageError(fmt::format("{}: {}", place, cause));
}

// Removes and returns all up to the first `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return trim(front);
}

// What stands before any comment, without its quotes.
std::string config_value(std::string_view text, std::string_view place) {
  text = trim(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(take_until(text, '#'));
  std::string value;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front()) {
      const std::string_view rest = trim(text.substr(i + 1));
      if (rest.empty() || rest.starts_with('#')) return value;
      break;
    }
    // Any other backslash is most likely part of a Windows path.
    if (text.substr(i).starts_with("\\\"") || text.substr(i).starts_with("\\\\")) ++i;
    value += text[i];
  }
  fail_at(place, "a value that starts with a quote must end with one");
}

// Removes `key =` from `text` and returns the key.
std::string take_config_key(std::string_view& text, std::string_view place) {
  const bool has_value = text.find('=') != std::string_view::npos;
  const std::string_view key = take_until(text, '=');
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (has_value && !key.empty() && std::ranges::all_of(key, is_plain)) return std::string(key);
  fail_at(place, "this is no setting; write one as in maxVisits = 500");
}

constexpr auto kSingleRuleKeys = std::to_array<std::string_view>(
    {"korule", "scoringrule", "taxrule", "multistonesuicidelegal", "hasbutton", "friendlypassok",
     "whitehandicapbonus", "whitebonusperhandicapstone"});

}  // namespace

void KataGoConfig::Entry::fail(std::string_view cause) const { fail_at(place, cause); }

void KataGoConfig::add_file(const Path& path) {
  const std::string whole = read_config_text(path);
  std::error_code is_a_pipe;
  Path identity = std::filesystem::canonical(path, is_a_pipe);
  if (is_a_pipe) identity = path;
  if (std::ranges::find(open_files_, identity) != open_files_.end()) {
    fail_at(path.string(), "it includes itself; remove one @include");
  }
  if (++files_read_ > kMaxFiles) {
    fail_at(path.string(), fmt::format("a config may be made of at most {} files", kMaxFiles));
  }
  open_files_.push_back(identity);
  Settings file_values;
  std::string_view text = whole;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_until(text, '\n');
    if (line.empty() || line.starts_with('#')) continue;
    add_line(line, path, fmt::format("{}, line {}", path.string(), number), file_values);
  }
  open_files_.pop_back();
}

void KataGoConfig::add_line(std::string_view line, const Path& file, const std::string& place,
                            Settings& file_values) {
  constexpr std::string_view kInclude = "@include";
  if (to_lower(line).starts_with(kInclude)) {
    line = trim(line.substr(kInclude.size()));
    std::string name = config_value(line.substr(line.starts_with('=') ? 1 : 0), place);
    std::ranges::replace(name, '\\', '/');
    const Path included = file.parent_path() / name;
    if (std::error_code ignored; !std::filesystem::is_regular_file(included, ignored)) {
      fail_at(place, fmt::format("there is no file {} to include", included.string()));
    }
    add_file(included);
    return;
  }
  const std::string key = take_config_key(line, place);
  const std::string value = config_value(line, place);
  if (file_values.emplace(to_lower(key), value).first->second != value) {
    fail_at(place, fmt::format("{} has another value above; delete one of them", key));
  }
  add({key, value, place}, file_values);
}

void KataGoConfig::add_overrides(std::string_view text) {
  Settings given;
  while (!text.empty()) {
    std::string_view pair = take_until(text, ',');
    if (pair.empty()) continue;
    const std::string place = fmt::format("-override-config {}", pair);
    std::string key = take_config_key(pair, place);
    given.emplace(to_lower(key), "");
    add({std::move(key), std::string(trim(pair)), place}, given);
    if (entries_.back().value.empty()) entries_.pop_back();
  }
}

void KataGoConfig::add(Entry entry, const Settings& beside) {
  const bool is_ruleset = entry.lower_key == "rules" && !entry.value.empty();
  std::erase_if(entries_, [&](const Entry& earlier) {
    const std::string& key = earlier.lower_key;
    return key == entry.lower_key ||
           (is_ruleset && std::ranges::count(kSingleRuleKeys, key) > 0 && !beside.contains(key));
  });
  if (entries_.size() == kMaxKeys) {
    entry.fail(fmt::format("a config may have at most {} keys", kMaxKeys));
  }
  entries_.push_back(std::move(entry));
}

const KataGoConfig::Entry* KataGoConfig::find(std::string_view key) const {
  const auto found = std::ranges::find(entries_, to_lower(key), &Entry::lower_key);
  return found == entries_.end() ? nullptr : &*found;
}

}  // namespace kiai::protocol
