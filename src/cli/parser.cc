#include "cli/parser.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <utility>

#include "base/error.h"
#include "cli/help.h"

namespace kiai::cli {
namespace {

bool asks_for_help(std::string_view word) {
  return word == "help" || word == "-h" || word == "--help" || word == "--help-all";
}

bool is_family(std::string_view word) {
  return !word.empty() && std::ranges::count(all_commands(), word, &CommandEntry::family) > 0;
}

[[noreturn]] void refuse_command(const std::string& typed) {
  std::vector<std::string> names{"help", "--help", "--version"};
  std::optional<std::string> meant;
  for (const CommandEntry* entry : all_commands()) {
    if (!entry->family().empty()) names.emplace_back(entry->family());
    names.emplace_back(entry->name);
    // As in `kiai convert`, for `kiai net convert`.
    if (entry->name.ends_with(" " + typed)) meant = entry->name;
  }
  if (!meant) meant = nearest_word(typed, names);
  throw UsageError(fmt::format(
      "there is no command '{}'; {}", typed,
      meant ? fmt::format("did you mean '{}'?", *meant) : "`kiai --help` lists the commands"));
}

// Throws if one of the words that the parser could not place looks like an option.
void refuse_unknown_option(const DeclaredCommand& declared,
                           const std::vector<std::string>& extras) {
  for (const std::string& word : extras) {
    const std::string flag = word.substr(0, word.find('='));
    const std::size_t dashes = flag.find_first_not_of('-');
    if (dashes == 0 || dashes == std::string::npos || parse_number<double>(flag)) continue;
    const std::optional<std::string> meant = nearest_word(flag.substr(dashes), declared.flags());
    throw UsageError(fmt::format(
        "there is no option '{}'; {}", flag,
        meant ? fmt::format("did you mean '--{}'?", *meant)
              : fmt::format("`kiai {} --help-all` lists the options", declared.entry.name)));
  }
}

CLI::Option* add_to_parser(CLI::App& parser, const Option& option) {
  if (option.kind == Option::Kind::kFlag) {
    return parser.add_flag(fmt::format("--{0},!--no-{0}", option.name));
  }
  if (option.kind != Option::Kind::kArgument) {
    return parser.add_option("--" + option.name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  const bool is_optional = option.name.starts_with('[');  // As in "[DIR]".
  const bool is_repeated = option.name.ends_with("...") || option.name.ends_with("...]");
  return parser
      .add_option(is_optional ? option.name.substr(1, option.name.size() - 2) : option.name)
      ->expected(1, is_repeated ? -1 : 1)
      ->allow_extra_args(is_repeated)
      ->required(!is_optional);
}

ParsedLine parse_options(const CommandEntry& entry, std::vector<std::string> words) {
  DeclaredCommand declared(entry);
  CLI::App parser;
  parser.allow_windows_style_options(false);  // A path may start with a slash there too.
  parser.set_help_all_flag("--help-all");
  std::vector<std::pair<const Option*, const CLI::Option*>> bound;
  for (const Option& option : declared.options.all()) {
    bound.emplace_back(&option, add_to_parser(parser, option));
  }

  GivenOptions given;
  try {
    std::ranges::reverse(words);  // As CLI11 takes them.
    parser.parse(std::move(words));
    for (const auto& [option, found] : bound) {
      if (found->count() == 0) continue;
      if (option->kind == Option::Kind::kFlag) {
        given.values[option->name].emplace_back(found->as<bool>() ? "true" : "false");
      } else {
        given.values[option->name] = found->results();
      }
    }
  } catch (const CLI::CallForHelp&) {
    return {.answer = command_help(declared, /*shows_all=*/false)};
  } catch (const CLI::CallForAllHelp&) {
    return {.answer = command_help(declared, /*shows_all=*/true)};
  } catch (const CLI::ParseError& error) {
    refuse_unknown_option(declared, parser.remaining());
    throw UsageError(fmt::format("{}; see `kiai {} --help`", error.what(), entry.name));
  }
  return {std::move(declared), std::move(given)};
}

}  // namespace

ParsedLine parse_command_line(std::vector<std::string> words) {
  if (words.empty()) throw UsageError("name a command\n\n" + program_help());
  if (words.front() == "--version") return {.answer = "kiai " KIAI_VERSION "\n"};
  if (asks_for_help(words.front())) {
    // `kiai help train` is `kiai train --help`.
    if (words.front() == "help") words.front() = "--help";
    std::ranges::rotate(words, words.begin() + 1);
    if (asks_for_help(words.front())) return {.answer = program_help()};
  }

  std::string name = words.front();
  words.erase(words.begin());
  if (is_family(name)) {
    if (words.empty()) throw UsageError("name a command\n\n" + family_help(name));
    if (asks_for_help(words.front())) return {.answer = family_help(name)};
    name += " " + words.front();
    words.erase(words.begin());
  }
  const CommandEntry* entry = find_command(name);
  if (entry == nullptr) refuse_command(name);
  return parse_options(*entry, std::move(words));
}

}  // namespace kiai::cli
