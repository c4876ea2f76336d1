#include "engine/analysis_server.h"

#include <istream>
#include <ostream>

#include "base/channel.h"
#include "base/error.h"
#include "base/options.h"
#include "base/thread_group.h"
#include "engine/analysis_queue.h"

namespace kiai {
namespace {

// Requests that are read while the client reads no reply.
constexpr std::size_t kMaxUnhandledRequests = 1 << 16;

// Reads up to a CR or an LF. Of a line that is too long to be a request, keeps just enough to tell.
bool read_request_line(std::streambuf& in, std::string& line) {
  line.clear();
  for (int c = in.sbumpc(); c != '\n' && c != '\r'; c = in.sbumpc()) {
    if (c == std::streambuf::traits_type::eof()) return !line.empty();
    if (line.size() <= kMaxRequestBytes) line += static_cast<char>(c);
  }
  return true;
}

RequestContext make_context(const Model& model, const std::optional<Model>& human,
                            const AnalysisServerSettings& settings) {
  const NetTraits traits = model.codec->traits();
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
  RequestLoop(AnalysisPool& pool, const std::optional<Model>& human,
              const AnalysisServerSettings& settings, std::ostream& out)
      : waits_at_end_(!settings.quit_without_waiting),
        out_(out),
        queue_(
            pool, human, settings.analyses, [this](const std::string& line) { write(line); },
            [this] { wake_ups_.push({}); }) {}

  // Empty for the end of the input. False after close().
  bool post(std::optional<Request> request) {
    return requests_.push(std::move(request)) && wake_ups_.push({});
  }

  void close() { requests_.close(); }

  void run(const std::stop_token& stop) {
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
    if (!(out_ << line + '\n' << std::flush)) throw Error("the client no longer reads replies");
  }

  const bool waits_at_end_;
  bool input_ended_ = false;
  std::ostream& out_;
  Channel<std::optional<Request>> requests_{kMaxUnhandledRequests};
  Channel<std::monostate> wake_ups_{SIZE_MAX};  // Never full, as a pool thread must not wait.
  AnalysisQueue queue_;
};

}  // namespace

AnalysisServerSettings::AnalysisServerSettings() { engine.analysis.ignore_history = true; }

void AnalysisServerSettings::declare(Options& options) {
  engine.declare(options);
  options.add("analyses", analyses, {1, 16'384},
              "Long searches that may run side by side; 1 keeps every search strictly in turn");
  options.add_flag("quit-without-waiting", quit_without_waiting,
                   "Drop the open queries at the end of the input");
  options.add_flag("warn-unused", warn_unused, "Warn of fields that a query has no use for");
}

void serve_analysis(AnalysisPool& pool, const std::optional<Model>& human,
                    const AnalysisServerSettings& settings, std::istream& in, std::ostream& out) {
  const RequestContext context = make_context(pool.model(), human, settings);
  RequestLoop loop(pool, human, settings, out);
  ThreadGroup threads;
  threads.start([&loop](const std::stop_token& stop) {
    try {
      loop.run(stop);
    } catch (...) {
      loop.close();  // Or the reader could wait for room for ever.
      throw;
    }
  });

  for (std::string line; read_request_line(*in.rdbuf(), line);) {
    if (!loop.post(parse_request(line, context))) break;
  }
  loop.post(std::nullopt);
  threads.join();
}

}  // namespace kiai
