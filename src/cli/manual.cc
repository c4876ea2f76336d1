#include "cli/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "cli/catalog.h"
#include "cli/help.h"

namespace kiai::cli {
namespace {

constexpr std::string_view kConventions =
    "Results go to stdout; progress and logs go to stderr. The exit status is 0, 1 for a failure "
    "or 2\nfor a wrong call. A switch is turned on by `--NAME` and off by `--no-NAME`. Where a "
    "number may be\n`auto` or `none`, 0 means the same.\n";

std::string for_each_command(const CommandGroup& group, const auto& describe) {
  std::string text;
  for (const CommandEntry& entry : group.commands) {
    if (entry.make != nullptr) text += describe(DeclaredCommand(entry));
  }
  return text;
}

std::string for_each_command(const auto& describe) {
  std::string text;
  for (const CommandGroup& group : command_groups()) text += for_each_command(group, describe);
  return text;
}

std::string with_escapes(std::string_view text, const std::map<char, std::string_view>& escapes) {
  std::string result;
  for (const char letter : text) {
    result += escapes.contains(letter) ? escapes.at(letter) : std::string_view(&letter, 1);
  }
  return result;
}

std::string roff(std::string_view text) {
  return "\\&" + with_escapes(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\n', " "}});
}

std::string fish_quote(std::string_view text) {
  return "'" + with_escapes(text, {{'\\', "\\\\"}, {'\'', "\\'"}}) + "'";
}

// For each start of a line ("", "bench ", "help "), the words that may follow and what they do.
std::map<std::string, std::map<std::string, std::string>> command_words() {
  std::map<std::string, std::map<std::string, std::string>> words;
  words[""]["help"] = "Explain a command";
  for (const CommandEntry* entry : all_commands()) {
    if (entry->make == nullptr) continue;
    for (std::string start : {"", "help "}) {
      const std::string family(entry->family());
      if (!family.empty()) {
        words[start][family] = "A family of commands";
        start += family + ' ';
      }
      words[start][std::string(split_words(entry->name).back())] = entry->summary;
    }
  }
  return words;
}

// Bash and zsh both run this. `$line` is the words before the one being completed, each with a
// space after it, and `$offers` becomes what may follow. Where nothing does, they complete files.
std::string shell_offers() {
  std::string cases;
  for (const auto& [start, words] : command_words()) {
    cases += fmt::format("    '{}') offers='", start);
    for (const auto& word : words) cases += word.first + ' ';
    cases += "' ;;\n";
  }
  cases += for_each_command([](const DeclaredCommand& declared) {
    std::string own;
    for (const Option& option : declared.options.all()) {
      if (option.choices.empty()) continue;
      own += fmt::format("    '{} '*'--{} ') offers='{}' ;;\n", declared.entry.name, option.name,
                         fmt::join(option.choices, " "));
    }
    return fmt::format("{}    '{} '*) case $word in -*) offers='--{}' ;; esac ;;\n", own,
                       declared.entry.name, fmt::join(declared.flags(), " --"));
  });
  return "  case $line in\n" + cases + "  esac\n";
}

std::string fish_options(const DeclaredCommand& declared) {
  std::string lines;
  const auto offer = [&](const std::string& name, const std::string& help, std::string_view value) {
    lines += fmt::format("complete -c kiai -n '__kiai_line \">{} *\"' -l {} -d {}{}\n",
                         declared.entry.name, name, fish_quote(help), value);
  };
  for (const Option& option : declared.options.all()) {
    if (option.kind == Option::Kind::kFlag) {
      offer(option.name, option.help, "");
      offer("no-" + option.name, "Turn off --" + option.name, "");
    } else if (!option.choices.empty()) {
      offer(option.name, option.help, fmt::format(" -x -a '{}'", fmt::join(option.choices, " ")));
    } else if (option.kind != Option::Kind::kArgument) {
      offer(option.name, option.help, " -r");
    }
  }
  offer("help", "Show the common options", "");
  offer("help-all", "Show all options", "");
  return lines;
}

std::string markdown_row(const Option& option) {
  const std::string value = option.show_to_user();
  if (option.kind != Option::Kind::kFlag) {
    return fmt::format("| `--{}` | {} | {} | {} |\n", option.name, value, option.accepts,
                       option.help);
  }
  return value == "true"
             ? fmt::format("| `--{0}`, `--no-{0}` | on | | {1} |\n", option.name, option.help)
             : fmt::format("| `--{}` | off | | {} |\n", option.name, option.help);
}

std::string markdown_section(const DeclaredCommand& declared) {
  std::string text = fmt::format("\n### `{}`\n\n{}. For example: `{}`\n", declared.usage(),
                                 declared.entry.summary, declared.example());
  if (!declared.arguments().empty()) text += '\n';
  for (const Option* argument : declared.arguments()) {
    text += fmt::format("- `{}`: {}.\n", argument->name, argument->help);
  }
  for (const OptionGroup& group : declared.groups()) {
    text += fmt::format("\n| {} | Default | Takes | Meaning |\n|---|---|---|---|\n", group.heading);
    for (const Option* option : group.options) text += markdown_row(*option);
  }
  return text;
}

std::string man_section(const DeclaredCommand& declared) {
  std::string text = fmt::format(".SS {}\n{}. For example:\n.IP\n{}\n", roff(declared.usage()),
                                 roff(declared.entry.summary), roff(declared.example()));
  for (const Option* argument : declared.arguments()) {
    text += fmt::format(".TP\n.I {}\n{}.\n", roff(argument->name), roff(argument->help));
  }
  for (const OptionGroup& group : declared.groups()) {
    text += fmt::format(".PP\n.I {}\n", roff(group.heading));
    for (const Option* option : group.options) {
      text += fmt::format(".TP\n.B {}\n{}\n", roff(option_synopsis(*option)),
                          roff(option_description(*option, /*with_range=*/true)));
    }
  }
  return text;
}

}  // namespace

std::string reference_page() {
  std::string text = fmt::format(
      "# Command reference\n\n"
      "Generated from the option declarations: `build/kiai reference > docs/reference.md`.\n\n{}",
      kConventions);
  for (const CommandGroup& group : command_groups()) {
    text += fmt::format("\n## {}\n{}", group.heading, for_each_command(group, markdown_section));
  }
  return text;
}

std::string man_page() {
  std::string text =
      fmt::format(".TH KIAI 1 \"\" \"kiai " KIAI_VERSION
                  "\"\n.nh\n.ad l\n"
                  ".SH NAME\nkiai \\- learn Go from nothing by self-play, and play it\n"
                  ".SH SYNOPSIS\n.B kiai\n.I COMMAND\n.RI [ OPTION ]...\n"
                  ".SH DESCRIPTION\n{}\n",
                  roff(kConventions));
  for (const CommandGroup& group : command_groups()) {
    text += fmt::format(".SH {}\n{}", roff(group.heading), for_each_command(group, man_section));
  }
  return text +
         ".SH SEE ALSO\nThe manual, in share/doc/kiai below the folder that kiai is installed "
         "in.\n";
}

std::string bash_completion() {
  return fmt::format(R"sh(_kiai() {{
  local line='' word=${{COMP_WORDS[COMP_CWORD]}} offers='' i
  for ((i = 1; i < COMP_CWORD; i++)); do line+="${{COMP_WORDS[i]}} "; done
{}  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}
complete -o default -F _kiai kiai
)sh",
                     shell_offers());
}

std::string zsh_completion() {
  return fmt::format(R"sh(#compdef kiai
  local line='' word=$words[CURRENT] offers='' i
  for ((i = 2; i < CURRENT; i++)); do line+="$words[i] "; done
{}  if [[ -n $offers ]]; then compadd -- ${{=offers}}; else _files; fi
)sh",
                     shell_offers());
}

std::string fish_completion() {
  std::string text = R"sh(function __kiai_line
    string match -q -- $argv[1] (string join -- '' (commandline -opc)' ' | string replace -r '^\S+ ' '>')
end
)sh";
  for (const auto& [start, words] : command_words()) {
    for (const auto& [word, summary] : words) {
      text += fmt::format("complete -c kiai -f -n '__kiai_line \">{}\"' -a {} -d {}\n", start, word,
                          fish_quote(summary));
    }
  }
  return text + for_each_command(fish_options);
}

}  // namespace kiai::cli
