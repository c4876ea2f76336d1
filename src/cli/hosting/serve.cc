#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "backend/factory.h"
#include "base/io/open_folder.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/threads/thread_group.h"
#include "cli/hosting/host_address.h"
#include "cli/trainer_process.h"
#include "cli/training/recipe_options.h"
#include "cli/training/summary.h"
#include "cli/training/web_setup.h"
#include "hosting/coordinator/coordinator.h"
#include "hosting/gateway/gateway.h"
#include "hosting/host_status.h"
#include "hosting/local_nats.h"
#include "hosting/validator/validator.h"
#include "train/loop/advice.h"
#include "train/training.h"
#include "web_api/web_app.h"

namespace kiai::cli {
namespace {

// Unlike an argument, it is hidden from other users.
constexpr const char* kNatsVariable = "KIAI_NATS";
constexpr Seconds kServeNap{0.05};

enum class Role : std::uint8_t { kAll, kTrainer, kCoordinator, kValidator, kGateway };

void run_until_interrupted(const std::function<void(const std::stop_token&)>& work) {
  ThreadGroup thread;
  thread.start(work);
  for (; !interrupted(); std::this_thread::sleep_for(kServeNap)) thread.check();
  thread.request_stop();
  thread.join();
}

class ServeCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("[DIR]", directory_,
                         "The run's directory; a gateway or a validator needs none");
    address_.declare(options);
    declare_site(options, site_);
    options.begin_group("Processes");
    options.add_choice("role", role_, {"all", "trainer", "coordinator", "validator", "gateway"},
                       "Which of the host's processes to run; `all` starts and supervises each");
    options.add("validators", validators_, {0, 256}, "How many validators `all` starts");
    options.add_text(
        "nats", bus_.urls, "URL,...",
        "Use these NATS servers and start none; KIAI_NATS can hold the same, out of others' sight");
    options.add_text("nats-name", bus_.name, "letters, digits and dashes",
                     "Keeps the runs on one NATS cluster apart");
    options.begin_group("Checking the workers");
    rules_.declare(options);
    recipe_.declare(options);
    // The workers play the games.
    for (const char* name : {"threads", "int8"}) options.remove(name);
  }

  void run(const Invocation& invocation) override {
    const train::RecipeRequest request = recipe_.request();
    complete();
    train::LearnerFactory& learners = learners_or_hand_over(invocation);
    catch_interrupts();
    if (role_ == Role::kTrainer) {
      const Descriptor mark = hosting::mark_as_hosted(directory_);
      return fmt::print(
          "{}", summary_of(train::train_for_workers(directory_, request, learners), directory_));
    }
    const hosting::BusConnector connect = connector_of(invocation);
    if (role_ == Role::kAll) return supervise(invocation, request, learners, connect);

    const std::unique_ptr<hosting::Bus> bus = connect(bus_, [] {});
    if (!bus) return;
    if (role_ == Role::kGateway) return be_gateway(*bus);
    if (role_ == Role::kValidator) return be_validator(*bus, request.recipe().backend);
    hosting::Coordinator coordinator(directory_, *bus, rules_);
    run_until_interrupted([&](const std::stop_token& stop) { coordinator.run(stop); });
  }

 private:
  void complete() {
    bus_.lease = rules_.lease;
    if (const char* urls = std::getenv(kNatsVariable); urls != nullptr && bus_.urls.empty())
      bus_.urls = urls;
    if (bus_.name.find_first_not_of(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") !=
        std::string::npos) {
      throw UsageError("--nats-name takes letters, digits and dashes");
    }
    if (directory_.empty() && role_ != Role::kGateway && role_ != Role::kValidator) {
      throw UsageError("name the run's directory: kiai serve DIR");
    }
    if (bus_.urls.empty() && role_ != Role::kAll && role_ != Role::kTrainer) {
      throw UsageError("a single role needs the run's NATS servers; name them with --nats");
    }
    if (role_ == Role::kAll || role_ == Role::kGateway) address_.check(directory_);
  }

  void supervise(const Invocation& invocation, const train::RecipeRequest& request,
                 train::LearnerFactory& learners, hosting::BusConnector connect) {
    if (bus_.urls.empty()) hosting::find_nats_server();
    train::prepare_for_workers(directory_, request, learners);
    const Path folder = hosting::make_host_folder(directory_);
    const std::optional<Descriptor> lock = try_lock_file(folder / "lock");
    if (!lock) throw Error(fmt::format("another `kiai serve` hosts {}; stop it first", directory_));
    const http::Endpoint endpoint = address_.endpoint(directory_);
    const std::string address = address_.record(directory_, endpoint, rules_.is_open);

    const OpenFolder run(directory_);
    hosting::Supervisor supervisor;
    if (bus_.urls.empty()) {
      hosting::LocalNats nats(folder);
      bus_.urls = nats.url;
      supervisor.start(std::move(nats.service));
    }
    // This creates the queues. nats-server 2.9 can spoil one that several processes create at once.
    if (!connect(bus_, [&] { supervisor.watch(); })) return;
    set_environment(kNatsVariable, bus_.urls);
    const auto start = [&](const std::string& role) {
      std::vector<std::string> command{executable_path().string()};
      for (char** word = invocation.argv + 1; *word != nullptr; ++word) command.emplace_back(*word);
      command.insert(command.end(), {"--role", role, "--port", std::to_string(endpoint.port)});
      supervisor.start(
          {.name = "the " + role, .command = std::move(command), .may_finish = role == "trainer"});
    };
    start("coordinator");
    for (int count = 0; count < validators_; ++count) start("validator");
    start("gateway");
    start("trainer");
    for (bool is_announced = false; !interrupted() && supervisor.watch();) {
      if (!is_announced && hosting::is_listening_now(directory_)) {
        announce(address);
        is_announced = true;
      }
      std::this_thread::sleep_for(kServeNap);
      run.require_unmoved();  // Or a restarted process would take up whatever has the path now.
    }
  }

  void announce(const std::string& address) const {
    log_line(fmt::format("Invite a worker with: kiai invite {} NAME", shell_quote(directory_)));
    if (rules_.is_open)
      log_line(fmt::format("Anyone can join with: kiai contribute {} --name NAME",
                           shell_quote(address)));
    fmt::print("{}\n", address);
    (void)std::fflush(stdout);
  }

  void be_gateway(hosting::Bus& bus) const {
    hosting::Gateway gateway(bus, rules_);
    const web_api::WebApp app(
        {.endpoint = address_.endpoint(directory_),
         .audience = http::Audience::kPublic,
         .directory = directory_.empty() ? std::nullopt : std::optional<Path>(directory_),
         .advisor = train::warning_about_stalling,
         .ends_with_run = true,
         .site = site_,
         .more_routes = gateway.routes(),
         .max_upload_bytes = hosting::kMaxPackedUploadBytes});
    log_line("The gateway listens at " + app.url());
    const Descriptor mark =
        directory_.empty() ? Descriptor() : hosting::mark_as_listening(directory_);
    while (!interrupted()) std::this_thread::sleep_for(kServeNap);
  }

  void be_validator(hosting::Bus& bus, backend::BackendConfig config) const {
    // One search at a time gains nothing from a GPU, and fp32 is the better judge.
    if (config.kind == backend::BackendKind::kAuto) config = {.kind = backend::BackendKind::kCpu};
    const std::unique_ptr<backend::Backend> backend = backend::make_backend(config);
    hosting::Validator validator(bus, *backend, rules_);
    run_until_interrupted([&](const std::stop_token& stop) { validator.run(stop); });
  }

  std::string directory_;
  HostAddress address_;
  std::string site_;
  Role role_ = Role::kAll;
  int validators_ = 1;
  hosting::BusConfig bus_;
  hosting::HostSettings rules_;
  RecipeOptions recipe_{train::hosted_defaults()};
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace kiai::cli
