// Commands that show a net's own opinion, without a search.
#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "base/log.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "net/inputs/codec_parts.h"
#include "protocol/analysis/reply.h"
#include "protocol/gtp/commands.h"

namespace kiai::protocol {
namespace {

constexpr int kGtpSymmetries = 8;

std::vector<int> symmetries_argument(const GtpCall& call, int index) {
  if (to_lower(call.word(index)) == "all") return {0, 1, 2, 3, 4, 5, 6, 7};
  const int symmetry = parse_number<int>(call.word(index)).value_or(-1);
  if (symmetry < 0 || symmetry >= kGtpSymmetries) call.reject(index, "0 to 7, or all");
  return {symmetry};
}

// One line for each row of the board.
template <class Cell>
std::string format_board_rows(go::BoardSize size, Cell cell) {
  std::string rows;
  for (go::Point point = 0; point < size.area(); ++point) {
    append_item(rows, size.x_of(point) == 0 ? '\n' : ' ', cell(point));
  }
  return rows;
}

// A human-style net predicts the score of a game between people, so it has no lead.
std::string format_white_prediction(const net::Prediction& own, int sign, bool is_human) {
  const std::string scores =
      is_human ? fmt::format("whiteScore {:.3f}\nwhiteScoreSq {:.3f}", sign * own.score,
                             own.score_square)
               : fmt::format(
                     "whiteLead {:.3f}\nwhiteScoreSelfplay {:.3f}\nwhiteScoreSelfplaySq {:.3f}\n"
                     "varTimeLeft {:.3f}",
                     sign * own.lead, sign * own.score, own.score_square, own.variance_time);
  return fmt::format(
      "whiteWin {:.6f}\nwhiteLoss {:.6f}\nnoResult {:.6f}\n{}\n"
      "shorttermWinlossError {:.3f}\nshorttermScoreError {:.3f}",
      sign > 0 ? own.win : own.loss, sign > 0 ? own.loss : own.win, own.no_result, scores,
      own.value_error, own.score_error);
}

std::string format_raw_output(const backend::RawOutput& output, const go::Position& position,
                              bool is_human) {
  const int sign = -go::sign_of(position.to_move());
  const auto policy = [&](go::Point point) -> std::string {
    if (output.policy[point] == backend::RawOutput::kIllegal) return "     NAN";
    return fmt::format("{:.6f}", output.policy[point]);
  };
  const auto ownership = [&](go::Point point) {
    return fmt::format("{:9.7f}", sign * output.ownership[point]);
  };
  return fmt::format("{}\npolicy\n{}\npolicyPass {:.6f}\nwhiteOwnership\n{}",
                     format_white_prediction(output.prediction, sign, is_human),
                     format_board_rows(position.size(), policy), output.policy.back(),
                     format_board_rows(position.size(), ownership));
}

std::string describe_raw(const GtpCall& call, const backend::Model& model, bool is_human) {
  const std::optional<go::Color> named = go::parse_color(call.word(0));
  const go::Position position =
      call.session.position_for(named.value_or(call.session.position().to_move()));
  const int first = named ? 1 : 0;
  const std::vector<int> symmetries = symmetries_argument(call, first);

  backend::RawRequest request;
  request.optimism = call.session.settings().engine.analysis.root_optimism;
  request.hints.profile = call.session.human_profile();
  if (call.size() > first + 1) request.optimism = static_cast<float>(call.number(first + 1));
  if (request.optimism < 0 || request.optimism > 1) call.reject(first + 1, "an optimism up to 1");
  if (call.size() > first + 2) call.reject(first + 2, "nothing after the optimism");

  std::string text;
  for (const int symmetry : symmetries) {
    request.symmetry = symmetry;
    const backend::RawOutput output = backend::evaluate_raw(model, position, request);
    append_item(text, '\n', fmt::format("symmetry {}", symmetry));
    append_item(text, '\n', format_raw_output(output, position, is_human));
  }
  return text;
}

std::string gtp_raw_nn(const GtpCall& call) {
  return describe_raw(call, call.session.model(), false);
}

std::string gtp_raw_human_nn(const GtpCall& call) {
  const backend::Model* human = call.session.human_model();
  if (human == nullptr) throw Error("no human-style net is loaded; start with -human-model");
  return describe_raw(call, *human, true);
}

// On stderr, as Leela Zero has it: the mean over `symmetries`, in thousandths. A SAI net
// adds its lead on the board and its sharpness, under SAI's names.
void log_heatmap(const engine::Session& session, std::span<const int> symmetries) {
  const go::Position& position = session.position();
  std::vector<float> policy(position.board().area() + 1);
  float win_rate = 0;
  float lead = 0;
  float sharpness = 0;
  for (const int symmetry : symmetries) {
    const backend::RawOutput output = backend::evaluate_raw(
        session.model(), position, {.symmetry = symmetry, .legal_moves_only = false});
    for (std::size_t i = 0; i < policy.size(); ++i) policy[i] += output.policy[i];
    win_rate += (1 + output.prediction.value()) / 2 / symmetries.size();
    lead += output.prediction.lead / symmetries.size();
    sharpness += output.prediction.sharpness / symmetries.size();
  }
  const auto thousandths = [&](float sum) {
    return static_cast<int>(sum / symmetries.size() * 1000);
  };
  const auto cell = [&](go::Point point) {
    const bool is_empty = position.board().at(point) == go::Color::kEmpty;
    return fmt::format("{:3}", is_empty ? thousandths(policy[point]) : 0);
  };
  log_line(fmt::format("{}\npass: {}\nwinrate: {:.6f}", format_board_rows(position.size(), cell),
                       thousandths(policy.back()), win_rate));
  if (sharpness >= 0) {
    log_line(
        fmt::format("alpha: {:.6f}\nbeta: {:.6f}", lead - net::mover_komi(position), sharpness));
  }
}

std::string gtp_heatmap(const GtpCall& call) {
  const std::string word = to_lower(call.word(0));
  if (word == "average" || word == "avg") {
    log_heatmap(call.session, std::array{0, 1, 2, 3, 4, 5, 6, 7});
  } else {
    for (const int symmetry : word.empty() ? std::vector{0} : symmetries_argument(call, 0)) {
      log_heatmap(call.session, std::array{symmetry});
    }
  }
  return "";
}

std::string gtp_get_models(const GtpCall& call) {
  std::vector<backend::Model> models{call.session.model()};
  const backend::Model* human = call.session.human_model();
  if (human != nullptr && human != &call.session.model()) models.push_back(*human);
  return format_models(models);
}

constexpr auto kNetCommands = std::to_array<GtpCommand>({
    {"kata-raw-nn", "[COLOR] SYMMETRY [OPTIMISM]", gtp_raw_nn},
    {"kata-raw-human-nn", "[COLOR] SYMMETRY", gtp_raw_human_nn},
    {"heatmap", "[SYMMETRY]", gtp_heatmap},
    {"kata-get-models", "", gtp_get_models},
});

}  // namespace

GtpFamily gtp_net_commands() { return kNetCommands; }

}  // namespace kiai::protocol
