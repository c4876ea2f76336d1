// Commands that search, and those that end a search.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/log.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "protocol/gtp/commands.h"
#include "protocol/gtp/stream_request.h"

namespace kiai::protocol {
namespace {

// How the many commands that ask for a move differ.
struct MoveCommand {
  bool plays = false;
  bool may_resign = true;
  bool is_cleanup = false;
  bool is_cancellable = false;  // By any line of input.
};

constexpr MoveCommand kGenmove{.plays = true};
constexpr MoveCommand kCleanup{.plays = true, .is_cleanup = true};
constexpr MoveCommand kRegressionMove{.may_resign = false};
constexpr MoveCommand kSearchOnly{};
constexpr MoveCommand kCancellableSearch{.is_cancellable = true};

enum class InfoStyle : std::uint8_t { kLeela, kKata, kSabaki };

StreamRequest stream_request_in(const GtpCall& call, InfoStyle style) {
  StreamRequest request = parse_stream_request(call, style != InfoStyle::kLeela);
  request.format.shows_points = style == InfoStyle::kSabaki;
  return request;
}

void log_decision(const engine::Session& session, const engine::Decision& decision) {
  const engine::PlaySettings& settings = session.settings();
  if (settings.engine.dialect == engine::Dialect::kLeelaZero && !settings.quiet) {
    log_line(format_leela_summary(decision.report, session.position().size()));
  }
  if (settings.chat) log_line("MALKOVICH:" + format_outlook(session, decision));
}

// A vertex, "pass", "resign" or "cancelled".
std::string search_and_answer(const GtpCall& call, engine::SearchRequest request,
                              MoveCommand command) {
  bool is_cancelled = false;
  request.is_cleanup = command.is_cleanup;
  request.watcher.should_stop = [&] {
    is_cancelled = command.is_cancellable && call.connection.has_input();
    return is_cancelled || call.connection.is_interrupted();
  };
  const engine::Decision& decision = call.session.decide(request);
  if (is_cancelled) return "cancelled";
  log_decision(call.session, decision);
  if (decision.resigns && command.may_resign) return "resign";
  if (command.plays) call.session.carry_out();
  return go::format_move(decision.move, call.session.position().size());
}

template <MoveCommand Command>
std::string gtp_move(const GtpCall& call) {
  return search_and_answer(call, {.color = call.color(0)}, Command);
}

void stream_report(const GtpCall& call, const StreamRequest& request,
                   const search::AnalysisReport& report) {
  const std::string line =
      format_info_line(call.session, report, request.format, request.search.filters);
  if (!line.empty()) call.connection.stream(line);
}

// There is always a last report with a move in it, however short the search.
template <MoveCommand Command, InfoStyle Style>
std::string gtp_streamed_move(const GtpCall& call) {
  StreamRequest request = stream_request_in(call, Style);
  request.search.watcher.on_report = [&](const search::AnalysisReport& report) {
    stream_report(call, request, report);
  };
  call.connection.open_reply();
  const std::string move = search_and_answer(call, request.search, Command);
  request.format.min_moves = std::max(request.format.min_moves, 1);
  stream_report(call, request, call.session.last_decision()->report);
  return "play " + move;
}

template <InfoStyle Style>
std::string gtp_analyze(const GtpCall& call) {
  const StreamRequest request = stream_request_in(call, Style);
  const search::SearchWatcher& watcher = request.search.watcher;
  search::Analysis& analysis = call.session.analyze(request.search);
  call.connection.open_reply();
  for (Stopwatch since_report;
       !call.connection.has_input(watcher.interval - since_report.seconds());) {
    if (since_report.seconds() < watcher.interval) continue;
    analysis.wait_for(0);  // Throws if the back end has failed.
    stream_report(call, request, analysis.report(watcher.options));
    since_report = {};
  }
  call.session.stop();
  return "";
}

std::string gtp_stop(const GtpCall& call) {
  call.session.stop();
  return "";
}

// Evaluations are remembered by their exact inputs and never go stale, so only the tree goes.
std::string gtp_clear_cache(const GtpCall& call) {
  call.session.forget_searches();
  return "";
}

std::string gtp_benchmark(const GtpCall& call) {
  if (call.count(0) < 1) call.reject(0, "visits from 1");
  const search::AnalysisReport report = call.session.search_afresh(call.count(0));
  return fmt::format("visits = {} seconds = {:.3f} visits/s = {:.1f}", report.root.visits,
                     report.seconds, report.root.visits / std::max(report.seconds, 1e-6));
}

std::string gtp_evaluations(const GtpCall& call) {
  return std::to_string(call.session.pool().evaluations());
}

std::string gtp_explain_last_move(const GtpCall& call) {
  const std::optional<engine::Decision>& decision = call.session.last_decision();
  return decision ? format_outlook(call.session, *decision) : "";
}

// KGS passes on what anyone says to the engine. A failure makes it use its stock answer.
std::string gtp_chat(const GtpCall& call) {
  const std::string message = to_lower(call.text(2, call.size()));
  if ((message != "winrate" && message != "wr") || !call.session.last_decision()) {
    throw Error("I only answer 'winrate', during a game");
  }
  return gtp_explain_last_move(call);
}

constexpr std::string_view kStreamUsage = "[COLOR] [CENTISECONDS] [KEY] [VALUE]...";

constexpr auto kSearchCommands = std::to_array<GtpCommand>({
    {"genmove", "COLOR", gtp_move<kGenmove>},
    {"kgs-genmove_cleanup", "COLOR", gtp_move<kCleanup>},
    {"reg_genmove", "COLOR", gtp_move<kRegressionMove>},
    {"kata-search", "COLOR", gtp_move<kSearchOnly>},
    {"genmove_debug", "COLOR", gtp_move<kGenmove>},
    {"kata-search_debug", "COLOR", gtp_move<kSearchOnly>},
    {"kata-search_cancellable", "COLOR", gtp_move<kCancellableSearch>},
    {"lz-genmove_analyze", kStreamUsage, gtp_streamed_move<kGenmove, InfoStyle::kLeela>},
    {"kata-genmove_analyze", kStreamUsage, gtp_streamed_move<kGenmove, InfoStyle::kKata>},
    {"kata-search_analyze", kStreamUsage, gtp_streamed_move<kSearchOnly, InfoStyle::kKata>},
    {"kata-search_analyze_cancellable", kStreamUsage,
     gtp_streamed_move<kCancellableSearch, InfoStyle::kKata>},
    {"lz-analyze", kStreamUsage, gtp_analyze<InfoStyle::kLeela>},
    {"kata-analyze", kStreamUsage, gtp_analyze<InfoStyle::kKata>},
    // Sabaki would prefer these two if they were listed, and would misread their numbers.
    {"analyze", kStreamUsage, gtp_analyze<InfoStyle::kSabaki>, false},
    {"genmove_analyze", kStreamUsage, gtp_streamed_move<kGenmove, InfoStyle::kSabaki>, false},
    {"stop", "", gtp_stop},
    {"stop-ponder", "", gtp_stop},
    {"kgs-game_over", "[WORD]...", gtp_stop},
    {"clear_cache", "", gtp_clear_cache},
    {"kata-benchmark", "VISITS", gtp_benchmark},
    {"kiai-evaluations", "", gtp_evaluations},
    {"gomill-explain_last_move", "", gtp_explain_last_move},
    {"kgs-chat", "KIND NAME [MESSAGE]...", gtp_chat},
});

}  // namespace

GtpFamily gtp_search_commands() { return kSearchCommands; }

}  // namespace kiai::protocol
