#include "protocol/gtp/commands.h"

#include <fmt/format.h>

#include <array>
#include <ctime>

#include "base/os/system.h"
#include "go/notation.h"

namespace kiai::protocol {
namespace {

// Lizzie sends this to stop the engine from pondering.
std::string gtp_name(const GtpCall& call) {
  constexpr std::array kDialectNames{"kiai", "KataGo", "Leela Zero"};
  call.session.stop();
  const engine::PlaySettings& settings = call.session.settings();
  return settings.name.empty() ? kDialectNames[static_cast<int>(settings.engine.dialect)]
                               : settings.name;
}

std::string gtp_version(const GtpCall& call) {
  const engine::EngineSettings& engine = call.session.settings().engine;
  const std::string& net = call.session.model().name;
  const bool names_net =
      engine.dialect == engine::Dialect::kKataGo && engine.version.empty() && !net.empty();
  return names_net ? engine.reported_version() + '+' + net : engine.reported_version();
}

std::string gtp_known_command(const GtpCall& call) {
  const GtpCommand* command = find_gtp_command(call.word(0));
  return command != nullptr && command->is_listed ? "true" : "false";
}

std::string gtp_list_commands(const GtpCall& call);

std::string gtp_acknowledge(const GtpCall& /*call*/) { return ""; }

std::string gtp_cputime(const GtpCall& /*call*/) {
  return fmt::format("{:.3f}", static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

std::string gtp_memory_report(const GtpCall& /*call*/) {
  return fmt::format("Estimated total memory consumption: {} MiB.", resident_bytes() >> 20);
}

std::string gtp_analyze_commands(const GtpCall& /*call*/) {
  return "string/Score/final_score\n"
         "plist/Dead Stones/final_status_list dead\n"
         "plist/Stones in Seki/final_status_list seki\n"
         "string/Explain Last Move/gomill-explain_last_move\n"
         "string/Raw Net Output/kata-raw-nn 0";
}

// LizzieYzy expects protocol_version first.
constexpr auto kAdministrationCommands = std::to_array<GtpCommand>({
    {"protocol_version", "", [](const GtpCall& /*call*/) { return std::string("2"); }},
    {"name", "", gtp_name},
    {"version", "", gtp_version},
    {"known_command", "NAME", gtp_known_command},
    {"list_commands", "", gtp_list_commands},
    {"quit", "", gtp_acknowledge},
    {"cputime", "", gtp_cputime},
    {"gomill-cpu_time", "", gtp_cputime},
    {"lz-memory_report", "", gtp_memory_report},
    {"gogui-interrupt", "", gtp_acknowledge},
    {"gogui-analyze_commands", "", gtp_analyze_commands},
});

auto all_gtp_families() {
  return std::to_array<GtpFamily>({kAdministrationCommands, gtp_game_commands(),
                                   gtp_query_commands(), gtp_search_commands(),
                                   gtp_setting_commands(), gtp_net_commands()});
}

std::string gtp_list_commands(const GtpCall& /*call*/) {
  std::string lines;
  for (const GtpFamily family : all_gtp_families()) {
    for (const GtpCommand& command : family) {
      if (command.is_listed) append_item(lines, '\n', command.name);
    }
  }
  return lines;
}

}  // namespace

const GtpCommand* find_gtp_command(std::string_view name) {
  for (const GtpFamily family : all_gtp_families()) {
    for (const GtpCommand& command : family) {
      if (command.name == name) return &command;
    }
  }
  return nullptr;
}

void append_item(std::string& list, char separator, std::string_view item) {
  if (!list.empty()) list += separator;
  list += item;
}

std::string format_moves(std::span<const go::Move> moves, go::BoardSize size) {
  std::string list;
  for (const go::Move move : moves) append_item(list, ' ', go::format_move(move, size));
  return list;
}

}  // namespace kiai::protocol
