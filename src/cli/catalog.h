// The list of commands. The parser, the help, the reference page and the completions all read it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace kiai::cli {

struct CommandEntry {
  // One word, or two, as in "bench net". Commands that share a first word are a family.
  std::string_view name;
  std::unique_ptr<Command> (*make)();  // Null if this build lacks the command.
  std::string_view summary;
  std::string_view example;  // What follows the name.
  std::string_view common;   // The options that --help shows; if there are none, it shows all.

  // "bench" for "bench net", and empty for a command of one word.
  std::string_view family() const;
};

// The commands for one kind of user.
struct CommandGroup {
  std::string_view heading;
  std::span<const CommandEntry> commands;
};

std::span<const CommandGroup> command_groups();
std::vector<const CommandEntry*> all_commands();
// Null for an unknown name.
const CommandEntry* find_command(std::string_view name);

struct OptionGroup {
  std::string heading;
  std::vector<const Option*> options;
};

// A command with its options declared.
struct DeclaredCommand {
  // Throws if this build lacks the command.
  explicit DeclaredCommand(const CommandEntry& source);

  std::string usage() const;    // "kiai train DIR"
  std::string example() const;  // "kiai train runs/first --minutes 5"
  std::vector<const Option*> arguments() const;
  // The options that are given by name. Groups are in the order of their first declaration.
  std::vector<OptionGroup> groups() const;
  // All that it takes with two dashes, including each switch's negation.
  std::vector<std::string> flags() const;

  const CommandEntry& entry;
  std::unique_ptr<Command> command;  // Holds the options' fields.
  Options options;
};

}  // namespace kiai::cli
