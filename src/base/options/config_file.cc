#include "base/options/config_file.h"

#include <fmt/format.h>

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0

#include <cctype>
#include <tuple>

#include "base/error.h"
#include "base/options/toml.h"
#include "base/text/decoding.h"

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

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char next : text) {
    const bool is_plain =
        std::iscntrl(static_cast<unsigned char>(next)) == 0 && next != '"' && next != '\\';
    quoted += is_plain ? std::string(1, next) : fmt::format("\\u{:04x}", static_cast<int>(next));
  }
  quoted += '"';
  try {
    std::ignore = toml::parse("text = " + quoted);
  } catch (const toml::parse_error&) {
    throw UsageError(fmt::format("{:?} is not UTF-8, so it cannot be stored; rename it", text));
  }
  return quoted;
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
