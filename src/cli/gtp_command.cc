#include <algorithm>

#include "base/log.h"
#include "base/system.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "engine/gtp_server.h"
#include "engine/play_settings.h"

namespace kiai {
namespace {

class GtpEngineCommand : public Command {
 public:
  void declare(Options& options) override {
    setup_.declare(options);
    given_.declare(options);
  }

  void run(const Invocation& invocation) override {
    const Dialect dialect = given_.engine.dialect;
    const bool is_chatty = dialect != Dialect::kKiai && !given_.quiet;
    if (is_chatty) announce_start(given_.engine);
    PlaySettings settings = PlaySettings::of(dialect);
    Options options;
    settings.declare(options);
    setup_.configure(options, invocation);
    // The other engines need far more threads than cores to fill a batch, so users ask for them.
    if (dialect != Dialect::kKiai || !invocation.given.contains("threads")) {
      settings.engine.layout.threads = std::min(settings.engine.layout.threads, usable_cores());
    }

    LoadedEngine engine(setup_, settings.engine.layout);
    Session session(engine.pool(), settings, engine.human());
    if (is_chatty) log_line(engine.description());
    if (dialect == Dialect::kKataGo) log_line("GTP ready, beginning main protocol loop");
    serve_gtp_on_stdio(session);
  }

 private:
  EngineSetup setup_;
  PlaySettings given_ = PlaySettings::of(Dialect::kKiai);  // The command line over our defaults.
};

}  // namespace

std::unique_ptr<Command> make_gtp_command() { return std::make_unique<GtpEngineCommand>(); }

}  // namespace kiai
