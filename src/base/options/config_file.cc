#include "base/options/config_file.h"

#include <fmt/format.h>

#include <sstream>

#include "base/error.h"
#include "base/options/toml.h"
#include "base/text/decoding.h"
#include "base/text/utf8.h"

namespace kiai {
namespace {

constexpr std::uintmax_t kMaxBytes = 1 << 20;

void flatten(const toml::table& table, const std::string& prefix, const Path& path,
             Settings& settings) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const toml::table* inner = node.as_table()) {
      flatten(*inner, name + '.', path, settings);
    } else if (const auto* text = node.as_string()) {
      settings[name] = text->get();
    } else if (const auto* whole = node.as_integer()) {
      settings[name] = fmt::format("{}", whole->get());
    } else if (const auto* real = node.as_floating_point()) {
      settings[name] = fmt::format("{}", real->get());
    } else if (const auto* flag = node.as_boolean()) {
      settings[name] = fmt::format("{}", flag->get());
    } else {
      throw UsageError(fmt::format("{}, line {}: {} must be one number, word, true or false",
                                   path.string(), node.source().begin.line, name));
    }
  }
}

}  // namespace

std::string read_config_text(const Path& path) {
  std::string text;
  char previous = 0;
  for (const char next : decode_text(read_file(path, kMaxBytes)).text) {
    if (next == '\xa0' && previous == '\xc2') {
      text.back() = ' ';  // Text pasted from a web page has no-break spaces.
    } else if (next != '\n' || previous != '\r') {
      text += next == '\r' ? '\n' : next;
    }
    previous = next;
  }
  return text;
}

std::string toml_line(const Option& option, const std::string& value) {
  if (!is_utf8(value)) {
    throw UsageError(fmt::format("{:?} is not UTF-8, so it cannot be stored; rename it", value));
  }
  toml::table line;
  if (option.kind == Option::Kind::kFlag) {
    line.insert(option.name, value == "true");
  } else if (option.kind != Option::Kind::kNumber) {
    line.insert(option.name, value);
  } else if (const auto whole = parse_number<std::int64_t>(value)) {
    line.insert(option.name, *whole);
  } else {
    line.insert(option.name, parse_number<double>(value).value_or(0));
  }
  std::ostringstream text;
  text << toml::toml_formatter(line, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

Settings parse_config(std::string_view toml) {
  Settings settings;
  try {
    flatten(toml::parse(toml), "", {}, settings);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("stored settings are malformed: {}", error.description()));
  }
  return settings;
}

Settings read_config_file(const Path& path) {
  Settings settings;
  try {
    flatten(toml::parse(read_config_text(path)), "", path, settings);
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}, line {}: {}; write TOML, such as: minutes = 2.5",
                                 path.string(), error.source().begin.line, error.description()));
  }
  return settings;
}

}  // namespace kiai
