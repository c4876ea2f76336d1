#include <utility>

#include "base/log.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "engine/play_settings.h"
#include "protocol/gtp/server.h"

namespace kiai::cli {
namespace {

class GtpEngineCommand : public Command {
 public:
  void declare(Options& options) override {
    setup_.declare(options);
    given_.declare(options);
  }

  void run(const Invocation& invocation) override {
    const engine::Dialect dialect = given_.engine.dialect;
    const bool is_chatty = dialect != engine::Dialect::kKiai && !given_.quiet;
    if (is_chatty) announce_start(given_.engine);
    engine::PlaySettings settings = engine::PlaySettings::of(dialect);
    // A level or a profile of ours is meant to play as it does in our own dialect.
    const Settings& given = invocation.given;
    if (given.contains("level") || given.contains("human-profile")) {
      settings.draw_moves_like(engine::Dialect::kKiai);
    }
    Options options;
    settings.declare(options);
    const float usual_komi = settings.rules.komi;
    settings.idle_parameters = setup_.configure(options, invocation);
    // Leela Zero needs far more threads than cores to fill a batch, so its users ask for them.
    if (search::PoolLayout& layout = settings.engine.layout;
        dialect == engine::Dialect::kLeelaZero && layout.threads > 0) {
      layout.most_threads = std::exchange(layout.threads, 0);
    }

    LoadedEngine engine(setup_, settings.engine.layout);
    if (settings.rules.komi == usual_komi && !given.contains("komi") && !given.contains("rules")) {
      settings.rules.komi = engine.pool().model().codec->traits().only_komi.value_or(usual_komi);
    }
    engine::Session session(engine.pool(), settings, engine.human());
    if (is_chatty) log_line(engine.description());
    if (dialect == engine::Dialect::kKataGo) log_line("GTP ready, beginning main protocol loop");
    protocol::serve_gtp_on_stdio(session);
  }

 private:
  EngineSetup setup_;
  engine::PlaySettings given_ =
      engine::PlaySettings::of(engine::Dialect::kKiai);  // The command line over our defaults.
};

}  // namespace

std::unique_ptr<Command> make_gtp_command() { return std::make_unique<GtpEngineCommand>(); }

}  // namespace kiai::cli
