#include "cli/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "cli/catalog.h"

namespace kiai::cli {
namespace {

constexpr std::string_view kConventions =
    "Results go to stdout; progress and logs go to stderr. The exit status is 0, 1 for a failure "
    "or 2\nfor a wrong call.\n";

struct Described {
  explicit Described(const CommandEntry& source) : entry(source), command(source.make()) {
    command->declare(options);
  }

  // "bench net"
  std::string words() const {
    return fmt::format("{}{}{}", entry.group, entry.group.empty() ? "" : " ", entry.name);
  }
  std::string usage() const {
    std::string text = "kiai " + words();
    for (const Option& option : options.all()) {
      if (option.kind == Option::Kind::kArgument) text += " " + option.name;
    }
    return text;
  }
  std::vector<const Option*> flags() const {
    std::vector<const Option*> found;
    for (const Option& option : options.all()) {
      if (option.kind != Option::Kind::kArgument) found.push_back(&option);
    }
    return found;
  }

  const CommandEntry& entry;
  std::unique_ptr<Command> command;  // Holds the options' fields.
  Options options;
};

std::string for_each_command(const auto& describe) {
  std::string text;
  for (const CommandEntry& entry : command_catalog()) text += describe(Described(entry));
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

// By group, and under "" the commands and groups themselves: each word, and what it is for.
std::map<std::string_view, std::map<std::string_view, std::string_view>> command_words() {
  std::map<std::string_view, std::map<std::string_view, std::string_view>> words;
  for (const CommandEntry& entry : command_catalog()) {
    words[entry.group][entry.name] = entry.summary;
    if (!entry.group.empty()) words[""][entry.group] = group_summary(entry.group);
  }
  return words;
}

// Both shells read this. `$line` is the words before the one being completed, each with a space
// after it, and `$offers` becomes what may follow. Where nothing does, they complete files.
std::string shell_offers() {
  std::string cases;
  for (const auto& [group, words] : command_words()) {
    cases += fmt::format("    '{}{}') offers='", group, group.empty() ? "" : " ");
    for (const auto& word : words) cases += fmt::format("{} ", word.first);
    cases += "' ;;\n";
  }
  cases += for_each_command([](const Described& described) {
    std::string own;
    std::string flags;
    for (const Option* option : described.flags()) {
      flags += fmt::format("--{} ", option->name);
      if (option->choices.empty()) continue;
      own += fmt::format("    '{} '*'--{} ') offers='{}' ;;\n", described.words(), option->name,
                         fmt::join(option->choices, " "));
    }
    return fmt::format("{}    '{} '*) case $word in -*) offers='{}--help' ;; esac ;;\n", own,
                       described.words(), flags);
  });
  return "  case $line in\n" + cases + "  esac\n";
}

}  // namespace

std::string reference_page() {
  const auto section = [](const Described& described) {
    std::string rows;
    for (const Option& option : described.options.all()) {
      if (option.kind == Option::Kind::kArgument) {
        rows += fmt::format("| `{}` | {} | | {} |\n", option.name,
                            option.name.starts_with('[') ? "none" : "required", option.help);
      } else {
        rows += fmt::format("| `--{}` | {} | {} | {} |\n", option.name, option.show(),
                            option.accepts, option.help);
      }
    }
    const char* header = "\n| Option | Default | Accepts | Meaning |\n|---|---|---|---|\n";
    return fmt::format("\n## `{}`\n\n{}.\n{}{}", described.usage(), described.entry.summary,
                       rows.empty() ? "" : header, rows);
  };
  return fmt::format(
      "# Command reference\n\n"
      "Generated from the option declarations: `build/kiai reference > docs/reference.md`.\n\n{}{}",
      kConventions, for_each_command(section));
}

std::string man_page() {
  const auto section = [](const Described& described) {
    std::string text =
        fmt::format(".SS {}\n{}.\n", roff(described.usage()), roff(described.entry.summary));
    for (const Option& option : described.options.all()) {
      if (option.kind == Option::Kind::kArgument) {
        text += fmt::format(".TP\n.I {}\n{}.\n", roff(option.name), roff(option.help));
        continue;
      }
      const std::string fallback = option.show();
      text += fmt::format(".TP\n.B {}\n{}\n", roff("--" + option.name),
                          roff(fmt::format("{} ({}{}{}).", option.help, option.accepts,
                                           fallback.empty() ? "" : "; default ", fallback)));
    }
    return text;
  };
  return fmt::format(
      ".TH KIAI 1 \"\" \"kiai " KIAI_VERSION
      "\"\n.nh\n.ad l\n"
      ".SH NAME\nkiai \\- learn Go from nothing by self-play, and play it\n"
      ".SH SYNOPSIS\n.B kiai\n.I COMMAND\n.RI [ OPTION ]...\n"
      ".SH DESCRIPTION\n{}.SH COMMANDS\n{}"
      ".SH SEE ALSO\nThe manual, in share/doc/kiai below the folder that kiai is installed in.\n",
      kConventions, for_each_command(section));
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
  for (const auto& [group, words] : command_words()) {
    for (const auto& [word, summary] : words) {
      text += fmt::format("complete -c kiai -f -n '__kiai_line \">{}{}\"' -a {} -d {}\n", group,
                          group.empty() ? "" : " ", word, fish_quote(summary));
    }
  }
  return text + for_each_command([](const Described& described) {
           std::string own;
           for (const Option* option : described.flags()) {
             own += fmt::format("complete -c kiai -n '__kiai_line \">{} *\"' -l {} -d {}",
                                described.words(), option->name, fish_quote(option->help));
             if (!option->choices.empty()) {
               own += fmt::format(" -x -a '{}'", fmt::join(option->choices, " "));
             }
             own += option->kind == Option::Kind::kFlag ? "\n" : " -r\n";
           }
           return own;
         });
}

}  // namespace kiai::cli
