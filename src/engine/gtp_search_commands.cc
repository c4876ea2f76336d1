// Commands that search.
#include <array>

#include "engine/gtp_commands.h"
#include "go/notation.h"

namespace kiai {
namespace {

std::string gtp_genmove(const GtpCall& call) {
  const std::optional<Move> move = call.session.generate_move(call.color(0));
  return move ? format_move(*move, call.session.position().size()) : "resign";
}

std::string gtp_reg_genmove(const GtpCall& call) {
  return format_move(call.session.suggest_move(call.color(0)), call.session.position().size());
}

constexpr auto kSearchCommands = std::to_array<GtpCommand>({
    {"genmove", "COLOR", gtp_genmove},
    {"reg_genmove", "COLOR", gtp_reg_genmove},
});

}  // namespace

GtpFamily gtp_search_commands() { return kSearchCommands; }
GtpFamily gtp_setting_commands() { return {}; }

}  // namespace kiai
