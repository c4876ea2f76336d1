// A client of the JSON analysis protocol, with the server on a thread and a net that says nothing.
#pragma once

#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.h"
#include "base/threads/channel.h"
#include "net/inputs/katago_codec.h"
#include "protocol/analysis/server.h"
#include "support/fake_backend.h"

namespace kiai::test {

class JsonClient {
 public:
  explicit JsonClient(const protocol::AnalysisServerSettings& settings = {},
                      bool with_human_net = false)
      : server_([this, settings, with_human_net] {
          std::optional<backend::Model> human;
          if (with_human_net) human = model({15, 2, true}, "human");
          protocol::serve_analysis(
              pool_, human, settings,
              {.receive = [this](double /*seconds*/) { return requests_.pop(); },
               .send = [this](std::string_view line) { return replies_.push(std::string(line)); },
               .can_send = [] { return true; }});
          replies_.close();
        }) {}

  ~JsonClient() {
    send({{"id", "bye"}, {"action", "terminate_all"}});
    requests_.close();
  }

  void send_bytes(std::string bytes) { requests_.push(std::move(bytes)); }
  void send(const nlohmann::json& request) { send_bytes(request.dump() + "\n"); }

  nlohmann::json receive() {
    const std::optional<std::string> line = replies_.pop_within(Seconds(60));
    if (!line || line->find('\n') != line->size() - 1) throw Error("no whole line came");
    return nlohmann::json::parse(*line);
  }

  // Skips reports of searches that go on.
  nlohmann::json receive_settled() {
    for (;;) {
      if (nlohmann::json reply = receive(); !reply.value("isDuringSearch", false)) return reply;
    }
  }

  // Ends the input, and returns all that the server still says.
  std::vector<nlohmann::json> hang_up() {
    requests_.close();
    std::vector<nlohmann::json> replies;
    while (const auto line = replies_.pop()) replies.push_back(nlohmann::json::parse(*line));
    return replies;
  }

 private:
  backend::Model model(const net::KataGoFormat& format, std::string name) {
    return {&backend_, std::make_shared<backend::LoadedNet>(format.io_shape()),
            net::katago_codec(format), std::move(name)};
  }

  FakeBackend backend_;
  search::AnalysisPool pool_{model({}, "main"), {.threads = 1}};
  Channel<std::string> requests_{SIZE_MAX};
  Channel<std::string> replies_{SIZE_MAX};
  std::jthread server_;
};

}  // namespace kiai::test
