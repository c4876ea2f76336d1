#include "backend/cache.h"
#include "backend/factory.h"
#include "base/system.h"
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
    if (config_.threads == 0) config_.threads = usable_cores();
    backend_config_.cpu_threads = config_.threads;
    const std::unique_ptr<Backend> backend =
        with_cache(make_backend(backend_config_), static_cast<std::size_t>(cache_megabytes_) << 20);
    std::optional<Model> human;
    if (!human_name_.empty()) human = Model::load(*backend, load_named_net(human_name_));
    Session session(Model::load(*backend, net), config_, human);
    serve_gtp_on_stdio(session);
  }

 private:
  std::string net_name_ = kBuiltInNet;
  std::string human_name_;
  SessionConfig config_;
  BackendConfig backend_config_;
  int cache_megabytes_ = 64;
};

}  // namespace

std::unique_ptr<Command> make_gtp_command() { return std::make_unique<GtpEngineCommand>(); }

}  // namespace kiai
