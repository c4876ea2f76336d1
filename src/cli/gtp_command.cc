#include "backend/cache.h"
#include "backend/factory.h"
#include "cli/command.h"
#include "cli/nets.h"
#include "engine/gtp_server.h"

namespace kiai {
namespace {

class GtpEngineCommand : public Command {
 public:
  void declare(Options& options) override {
    declare_net(options, net_name_);
    options.add_text("human-net", human_name_, "FILE", "A human-style net");
    config_.declare(options);
    backend_config_.declare(options);
    options.add("cache-mb", cache_megabytes_, {0, 65'536},
                "Megabytes of evaluations to remember; 0 for none");
  }

  void run(const Invocation& /*invocation*/) override {
    const Net net = load_named_net(net_name_);
    const std::unique_ptr<Backend> backend =
        with_cache(make_backend(backend_config_), static_cast<std::size_t>(cache_megabytes_) << 20);
    std::optional<Model> human;
    if (!human_name_.empty()) human = Model::load(*backend, load_named_net(human_name_));
    AnalysisPool pool(Model::load(*backend, net), config_.engine.layout);
    Session session(pool, config_, human);
    serve_gtp_on_stdio(session);
  }

 private:
  std::string net_name_ = kBuiltInNet;
  std::string human_name_;
  PlaySettings config_;
  BackendConfig backend_config_;
  int cache_megabytes_ = 64;
};

}  // namespace

std::unique_ptr<Command> make_gtp_command() { return std::make_unique<GtpEngineCommand>(); }

}  // namespace kiai
