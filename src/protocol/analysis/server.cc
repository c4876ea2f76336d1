#include "protocol/analysis/server.h"

#include <utility>

#include "base/error.h"
#include "base/options/options.h"
#include "base/os/descriptor.h"
#include "base/os/standard_output.h"
#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "protocol/analysis/queue.h"

namespace kiai::protocol {
namespace {

// Requests that are read while the client reads no reply.
constexpr std::size_t kMaxUnhandledRequests = 1 << 16;

// How soon the reading thread notices that nobody gets the replies.
constexpr Seconds kWatchInterval{0.2};

Error lost_client() { return Error("the client no longer reads replies"); }

RequestContext make_context(const backend::Model& model, const std::optional<backend::Model>& human,
                            const AnalysisServerSettings& settings) {
  const net::NetTraits traits = model.codec->traits();
  RequestContext context{settings.engine,
                         settings.warn_unused,
                         human || traits.takes_profile,
                         traits.only_size,
                         {model}};
  if (human) context.models.push_back(*human);
  return context;
}

// Carries requests from the reading thread to the one that owns the queue and the output.
class RequestLoop {
 public:
  RequestLoop(search::AnalysisPool& pool, const std::optional<backend::Model>& human,
              const AnalysisServerSettings& settings, const AnalysisConnection& client)
      : waits_at_end_(!settings.quit_without_waiting),
        client_(client),
        queue_(
            pool, human, settings.analyses, [this](const std::string& line) { write(line); },
            [this] { wake_ups_.push({}); }) {}

  // Empty for the end of the input. Does nothing after close().
  void post(std::optional<Request> request) {
    if (requests_.push(std::move(request))) wake_ups_.push({});
  }

  void close() { requests_.close(); }

  void run(const std::stop_token& stop) {
    const std::stop_callback wake_at_stop(stop, [this] { wake_ups_.push({}); });
    while (!stop.stop_requested()) {
      // Take in all that has come, so that priorities are compared before anything starts.
      while (auto request = requests_.pop_within(Seconds(0))) handle(std::move(*request));
      if (input_ended_ && !waits_at_end_) return;
      const Seconds pause = queue_.advance();
      if (input_ended_ && queue_.is_empty()) return;
      wake_ups_.pop_within(pause);
      while (wake_ups_.pop_within(Seconds(0))) {
      }
    }
  }

 private:
  void handle(std::optional<Request> request) {
    input_ended_ = !request;
    if (input_ended_) {
      end_endless_queries();
      return;
    }
    for (const std::string& reply : request->replies) write(reply);
    if (auto* query = std::get_if<Query>(&request->work)) queue_.add(std::move(*query));
    if (auto* termination = std::get_if<Termination>(&request->work)) queue_.end(*termination);
  }

  // Nobody is left to terminate them. Those that can start now still get a result.
  void end_endless_queries() {
    if (!waits_at_end_) return;
    queue_.advance();
    queue_.end({.only_endless = true});
  }

  void write(const std::string& line) {
    if (!client_.send(line + '\n')) throw lost_client();
  }

  const bool waits_at_end_;
  bool input_ended_ = false;
  const AnalysisConnection& client_;
  Channel<std::optional<Request>> requests_{kMaxUnhandledRequests};
  Channel<std::monostate> wake_ups_{SIZE_MAX};  // Never full, as a pool thread must not wait.
  AnalysisQueue queue_;
};

// Cuts the input into requests, at each CR or LF.
class RequestReader {
 public:
  RequestReader(const RequestContext& context, RequestLoop& loop)
      : context_(context), loop_(loop) {}

  void take(std::string_view bytes) {
    for (const char letter : bytes) {
      if (letter == '\n' || letter == '\r') {
        loop_.post(parse_request(std::exchange(line_, {}), context_));
      } else if (line_.size() <= kMaxRequestBytes) {
        line_ += letter;  // Of a line that is too long, just enough to tell.
      }
    }
  }

  void finish() {
    if (!line_.empty()) take("\n");
    loop_.post(std::nullopt);
  }

 private:
  const RequestContext& context_;
  RequestLoop& loop_;
  std::string line_;
};

}  // namespace

AnalysisServerSettings::AnalysisServerSettings() { engine.analysis.ignore_history = true; }

void AnalysisServerSettings::declare(Options& options) {
  engine.declare(options);
  options.begin_group("Queries");
  options.add("analyses", analyses, {1, 16'384},
              "Long searches that may run side by side; 1 keeps every search strictly in turn");
  options.add_flag("quit-without-waiting", quit_without_waiting,
                   "Drop the open queries at the end of the input");
  options.add_flag("warn-unused", warn_unused, "Warn of fields that a query has no use for");
}

AnalysisConnection AnalysisConnection::on_stdio() {
  return {receive_input, send_output, is_output_open};
}

void serve_analysis(search::AnalysisPool& pool, const std::optional<backend::Model>& human,
                    const AnalysisServerSettings& settings, const AnalysisConnection& client) {
  const RequestContext context = make_context(pool.model(), human, settings);
  RequestLoop loop(pool, human, settings, client);
  Channel<std::monostate> done(1);
  ThreadGroup threads;
  threads.start([&](const std::stop_token& stop) {
    try {
      loop.run(stop);
      done.push({});
    } catch (...) {
      loop.close();  // Or the reader could wait for room for ever.
      throw;
    }
  });

  const auto watch = [&] {
    threads.check();
    if (!client.can_send()) throw lost_client();
  };
  RequestReader reader(context, loop);
  while (const std::optional<std::string> bytes = client.receive(kWatchInterval.count())) {
    watch();
    reader.take(*bytes);
  }
  reader.finish();
  while (!done.pop_within(kWatchInterval)) watch();
}

}  // namespace kiai::protocol
