// The table of GTP commands. Each family has a file, and each command one entry there. Failures
// that GTP 2 names start with its words, since controllers compare them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "protocol/gtp/call.h"

namespace kiai::protocol {

struct GtpCommand {
  std::string_view name;
  // A word for each argument. Optional ones are in brackets, and "..." allows any number more.
  std::string_view usage;
  // Returns the reply, or what is left of it after streaming, or throws the failure.
  std::string (*run)(const GtpCall& call);
  bool is_listed = true;  // Otherwise it works, but a controller that asks is not told of it.
};

using GtpFamily = std::span<const GtpCommand>;

GtpFamily gtp_game_commands();
GtpFamily gtp_query_commands();
GtpFamily gtp_search_commands();
GtpFamily gtp_setting_commands();
GtpFamily gtp_net_commands();

// Null for an unknown name.
const GtpCommand* find_gtp_command(std::string_view name);

// Puts `separator` between the items of a reply.
void append_item(std::string& list, char separator, std::string_view item);
std::string format_moves(std::span<const go::Move> moves, go::BoardSize size);

}  // namespace kiai::protocol
