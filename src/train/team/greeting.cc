#include "train/team/greeting.h"

#include <fmt/format.h>

#include <boost/asio/ip/host_name.hpp>

#include "base/options/config_file.h"
#include "base/text/utf8.h"
#include "go/notation.h"
#include "train/recipe/net_options.h"

namespace kiai::train {
namespace {

Options options_for_assistants(LearnerConfig& config) {
  Options options;
  go::declare_board_size(options, config.size);
  declare_net_shape(options, config.shape);
  config.optimizer.targets.declare(options);
  return options;
}

}  // namespace

Hello Hello::of(std::string key, const LearnerFactory& learners, const LearnerConfig& config) {
  Hello hello{std::move(key), "kiai " KIAI_VERSION " with " + learners.library(), ""};
  if (const std::optional<int> card = learners.nccl_card(config)) {
    hello.card = fmt::format("{}/{}", boost::asio::ip::host_name(), *card);
  }
  return hello;
}

Hello Hello::from(const Message& message) {
  if (message.size() != 4 || message[0] != "hello") throw TeamError("a message is malformed");
  return {message[1], message[2], message[3]};
}

Message welcome_for(const LearnerConfig& config) {
  LearnerConfig copy = config;
  return {"welcome", options_for_assistants(copy).to_toml()};
}

void accept_welcome(const Message& answer, LearnerConfig& config) {
  if (answer.size() != 2 || answer[0] != "welcome") {
    throw Error("the run refuses this trainer: " + terminal_text(answer.back()));
  }
  options_for_assistants(config).set(parse_config(answer[1]));
  config.layout =
      data::RowLayout(net::codec_of(config.shape, config.size), config.optimizer.targets);
}

}  // namespace kiai::train
