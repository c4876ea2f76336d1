// The list of commands.
#pragma once

#include <span>
#include <string_view>

#include "cli/command.h"

namespace kiai::cli {

struct CommandEntry {
  std::string_view group;  // "bench" for `kiai bench net`; usually empty.
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

std::span<const CommandEntry> command_catalog();

std::string_view group_summary(std::string_view group);

}  // namespace kiai::cli
