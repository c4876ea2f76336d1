#include "base/log.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "protocol/analysis/server.h"

namespace kiai::cli {
namespace {

class AnalysisCommand : public Command {
 public:
  void declare(Options& options) override {
    setup_.declare(options);
    settings_.declare(options);
  }

  void configure(const Options& /*declared*/, const GivenOptions& given) override {
    Options first;
    setup_.declare(first);
    given.apply_to(first);
    Options options;
    settings_.declare(options);
    setup_.configure(options, given);
    // A config counts threads for each analysis.
    if (!given.contains("max-threads")) settings_.engine.layout.most_threads *= settings_.analyses;
  }

  void run(const Invocation& /*invocation*/) override {
    announce_start(settings_.engine);
    LoadedEngine engine(setup_, settings_.engine.layout);
    log_line(engine.description());
    log_line("Started, ready to begin handling requests");
    protocol::serve_analysis(engine.pool(), engine.human(), settings_,
                             protocol::AnalysisConnection::on_stdio());
  }

 private:
  EngineSetup setup_;
  protocol::AnalysisServerSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_analysis_command() { return std::make_unique<AnalysisCommand>(); }

}  // namespace kiai::cli
