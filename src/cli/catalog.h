// The list of commands, and the reference page that is generated from their declarations.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.h"

namespace kiai {

struct CommandEntry {
  std::string_view group;  // "bench" for `kiai bench net`; usually empty.
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

std::span<const CommandEntry> command_catalog();

std::string_view group_summary(std::string_view group);

// docs/reference.md
std::string reference_page();

}  // namespace kiai
