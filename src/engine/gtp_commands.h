// What each GTP command does.
#pragma once

#include <string>
#include <string_view>

#include "engine/gtp_arguments.h"
#include "engine/session.h"

namespace kiai {

struct GtpCommand {
  std::string_view name;
  // A word for each argument. Optional ones are in brackets, and "..." allows any number more.
  std::string_view usage;
  // Returns the reply, or throws the failure.
  std::string (*run)(Session& session, const GtpArguments& arguments);
};

// Null for an unknown name.
const GtpCommand* find_gtp_command(std::string_view name);

}  // namespace kiai
