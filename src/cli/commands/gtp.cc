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
    settings_.declare(options);
  }

  // The dialect's defaults come first, then the config, and then the command line.
  void configure(const Options& /*declared*/, const GivenOptions& given) override {
    engine::Dialect dialect = engine::Dialect::kKiai;
    Options first;
    setup_.declare(first);
    engine::declare_dialect(first, dialect);
    given.apply_to(first);

    settings_ = engine::PlaySettings::of(dialect);
    // A level or a profile of ours is meant to play as it does in our own dialect.
    if (given.contains("level") || given.contains("human-profile")) {
      settings_.draw_moves_like(engine::Dialect::kKiai);
    }
    const float usual_komi = settings_.rules.komi;
    Options options;
    settings_.declare(options);
    settings_.ignored_parameters = setup_.configure(options, given);
    is_komi_open_ =
        settings_.rules.komi == usual_komi && !given.contains("komi") && !given.contains("rules");

    // Leela Zero's users ask for far more threads than cores, which it needs to fill a batch.
    if (search::PoolLayout& layout = settings_.engine.layout;
        dialect == engine::Dialect::kLeelaZero && layout.threads > 0) {
      layout.most_threads = std::exchange(layout.threads, 0);
    }
  }

  void run(const Invocation& invocation) override {
    const engine::Dialect dialect = settings_.engine.dialect;
    // A client that was set up for another engine, or for a level, keeps the opponent that it had.
    const bool is_full_strength = settings_.level.name == engine::numbered_levels().back().name;
    if (dialect == engine::Dialect::kKiai && is_full_strength) {
      setup_.follow_default_net(invocation.given);
    }
    const bool is_chatty = dialect != engine::Dialect::kKiai && !settings_.quiet;
    if (is_chatty) announce_start(settings_.engine);
    LoadedEngine engine(setup_, settings_.engine.layout);
    if (float& komi = settings_.rules.komi; is_komi_open_) {
      komi = engine.pool().model().codec->traits().only_komi.value_or(komi);
    }
    engine::Session session(engine.pool(), settings_, engine.human());
    if (is_chatty) log_line(engine.description());
    if (dialect == engine::Dialect::kKataGo) log_line("GTP ready, beginning main protocol loop");
    protocol::serve_gtp_on_stdio(session);
  }

 private:
  EngineSetup setup_;
  engine::PlaySettings settings_;
  bool is_komi_open_ = false;  // A net that knows only one komi may then set it.
};

}  // namespace

std::unique_ptr<Command> make_gtp_command() { return std::make_unique<GtpEngineCommand>(); }

}  // namespace kiai::cli
