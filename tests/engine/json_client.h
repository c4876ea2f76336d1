// A client of the JSON analysis protocol, with the server on a thread and a net that says nothing.
#pragma once

#include <istream>
#include <nlohmann/json.hpp>
#include <ostream>
#include <thread>

#include "base/channel.h"
#include "base/error.h"
#include "engine/analysis_server.h"
#include "net/katago_codec.h"
#include "support/fake_backend.h"

namespace kiai::test {

// What one side writes at once, the other reads at once.
class MessagePipe : public std::streambuf {
 public:
  Channel<std::string> messages{SIZE_MAX};

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    return messages.push(std::string(text, size)) ? size : 0;
  }

  int_type underflow() override {
    current_ = messages.pop().value_or("");
    setg(current_.data(), current_.data(), current_.data() + current_.size());
    return current_.empty() ? traits_type::eof() : traits_type::to_int_type(current_.front());
  }

  std::string current_;
};

class JsonClient {
 public:
  explicit JsonClient(const AnalysisServerSettings& settings = {}, bool with_human_net = false)
      : server_([this, settings, with_human_net] {
          std::optional<Model> human;
          if (with_human_net) human = model({15, 2, true}, "human");
          std::istream in(&requests_);
          std::ostream out(&replies_);
          serve_analysis(pool_, human, settings, in, out);
          replies_.messages.close();
        }) {}

  ~JsonClient() {
    send({{"id", "bye"}, {"action", "terminate_all"}});
    requests_.messages.close();
  }

  void send_bytes(std::string bytes) { requests_.messages.push(std::move(bytes)); }
  void send(const nlohmann::json& request) { send_bytes(request.dump() + "\n"); }

  nlohmann::json receive() {
    const std::optional<std::string> line = replies_.messages.pop_within(Seconds(60));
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
    requests_.messages.close();
    std::vector<nlohmann::json> replies;
    while (const auto line = replies_.messages.pop())
      replies.push_back(nlohmann::json::parse(*line));
    return replies;
  }

 private:
  Model model(const KataGoFormat& format, std::string name) {
    return {&backend_, std::make_shared<LoadedNet>(format.io_shape()), katago_codec(format),
            std::move(name)};
  }

  FakeBackend backend_;
  AnalysisPool pool_{model({}, "main"), {.threads = 1}};
  MessagePipe requests_;
  MessagePipe replies_;
  std::jthread server_;
};

}  // namespace kiai::test
