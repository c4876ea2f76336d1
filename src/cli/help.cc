#include "cli/help.h"

#include <fmt/format.h>

#include <algorithm>

namespace kiai::cli {
namespace {

constexpr std::size_t kHelpColumns = 80;
constexpr std::size_t kCommandColumn = 18;
constexpr std::size_t kOptionColumn = 22;

// `term`, and beside it `text`, which is wrapped and starts in `column`.
std::string help_row(std::string_view term, std::string_view text, std::size_t column) {
  std::string lines;
  std::string line = fmt::format("  {}", term);
  const auto end_line = [&] {
    lines += line + '\n';
    line.assign(column, ' ');
  };
  if (line.size() + 2 > column) end_line();
  line.resize(column, ' ');
  for (const std::string_view word : split_words(text)) {
    if (line.size() > column && line.size() + 1 + word.size() > kHelpColumns) end_line();
    if (line.size() > column) line += ' ';
    line += word;
  }
  end_line();
  return lines;
}

std::string command_row(const CommandEntry& entry) {
  return entry.make == nullptr ? "" : help_row(entry.name, entry.summary, kCommandColumn);
}

// Whether what the option accepts is a placeholder already, such as FILE or N,N,...
bool accepts_placeholder(const Option& option) {
  return std::ranges::none_of(option.accepts, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         option.kind != Option::Kind::kNumber;
}

}  // namespace

std::string option_synopsis(const Option& option) {
  if (option.kind == Option::Kind::kFlag) {
    return fmt::format("--{}{}", option.show() == "true" ? "[no-]" : "", option.name);
  }
  if (accepts_placeholder(option)) return fmt::format("--{} {}", option.name, option.accepts);
  return fmt::format("--{} {}", option.name, option.kind == Option::Kind::kNumber ? "N" : "VALUE");
}

std::string option_description(const Option& option, bool with_range) {
  std::string text = option.help + '.';
  const std::string value = option.show_to_user();
  if (option.kind == Option::Kind::kFlag) return value == "true" ? text + " On by default." : text;
  if (option.kind == Option::Kind::kNumber ? with_range : !accepts_placeholder(option)) {
    text += fmt::format(" Takes {}.", option.accepts);
  }
  return value.empty() ? text : fmt::format("{} Default: {}.", text, value);
}

std::string program_help() {
  std::string text =
      "kiai plays, analyses and teaches Go, and learns it from nothing by self-play.\n"
      "Usage: kiai COMMAND [OPTION]...\n";
  for (const CommandGroup& group : command_groups()) {
    std::string rows;
    for (const CommandEntry& entry : group.commands) rows += command_row(entry);
    if (!rows.empty()) text += fmt::format("\n{}\n{}", group.heading, rows);
  }
  return text + "\n`kiai help COMMAND` explains a command. `kiai --version` prints the version.\n";
}

std::string family_help(std::string_view family) {
  std::string rows;
  for (const CommandEntry* entry : all_commands()) {
    if (entry->family() == family) rows += command_row(*entry);
  }
  if (rows.empty()) rows = "  This kiai was built with KIAI_ENGINE_ONLY, and has none of them.\n";
  return fmt::format(
      "Usage: kiai {0} COMMAND [OPTION]...\n\n{1}\n`kiai help {0} COMMAND` explains a command.\n",
      family, rows);
}

std::string command_help(const DeclaredCommand& declared, bool shows_all) {
  const std::vector<OptionGroup> groups = declared.groups();
  std::string text =
      fmt::format("{}.\n\nUsage:   {}{}\nExample: {}\n", declared.entry.summary, declared.usage(),
                  groups.empty() ? "" : " [OPTION]...", declared.example());
  if (!declared.arguments().empty()) text += '\n';
  for (const Option* argument : declared.arguments()) {
    text += help_row(argument->name, argument->help + '.', kOptionColumn);
  }

  const std::vector<std::string_view> common = split_words(declared.entry.common);
  const bool is_whole = shows_all || common.empty();
  std::size_t hidden = 0;
  for (const OptionGroup& group : groups) {
    std::string rows;
    for (const Option* option : group.options) {
      if (is_whole || std::ranges::count(common, option->name) > 0) {
        rows += help_row(option_synopsis(*option), option_description(*option, is_whole),
                         kOptionColumn);
      } else {
        ++hidden;
      }
    }
    if (!rows.empty()) text += fmt::format("\n{}\n{}", group.heading, rows);
  }
  if (hidden == 0) return text;
  return fmt::format("{}\n`kiai {} --help-all` shows {} more options.\n", text, declared.entry.name,
                     hidden);
}

}  // namespace kiai::cli
