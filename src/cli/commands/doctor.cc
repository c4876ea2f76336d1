#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/factory.h"
#include "backend/measure/accuracy.h"
#include "backend/measure/sample_positions.h"
#include "base/error.h"
#include "base/os/system.h"
#include "cli/trainer_process.h"
#include "net/model/named_nets.h"
#include "train/learner/learner.h"

namespace kiai::cli {
namespace {

constexpr int kPositions = 7;

// Runs the built-in net. False if the back end starts but gives wrong answers.
bool examine(std::string_view label, const backend::BackendConfig& config) {
  try {
    const std::unique_ptr<backend::Backend> backend = backend::make_unchecked_backend(config);
    const std::unique_ptr<backend::Backend> reference =
        backend::make_backend({.kind = backend::BackendKind::kReference});
    const net::Graph graph = net::load_named_net(net::kSpecialNet).graph;
    const backend::NetHandle net = backend->load(graph);
    const std::vector<go::Position> positions =
        backend::sample_positions(*backend, net, {}, kPositions, 1);
    const backend::Deviation deviation = backend::measure_deviation(
        positions, backend::evaluate_positions(*backend, net, positions),
        backend::evaluate_positions(*reference, reference->load(graph), positions));
    const bool sound = deviation.is_acceptable(backend->info());
    fmt::print("{:<8} {}: {}, within {:.1e} of the reference\n", label,
               sound ? "works" : "WRONG ANSWERS, do not use it", backend->info().device,
               std::max(deviation.policy, deviation.win_rate));
    return sound;
  } catch (const Error& error) {
    fmt::print("{:<8} not available: {}\n", label, error.what());
    return true;
  }
}

bool examine_devices(const backend::BackendEntry& entry) {
  try {
    const bool has_numbers = std::ranges::count(entry.options, "gpus") > 0;
    bool all_are_sound = true;
    for (int number = 0; number < entry.count_devices(); ++number) {
      all_are_sound &=
          examine(has_numbers ? fmt::format("{} {}", entry.name, number) : std::string(entry.name),
                  {.kind = entry.kind, .named_gpus = {number}});
    }
    return all_are_sound;
  } catch (const Error& error) {
    fmt::print("{:<8} not available: {}\n", entry.name, error.what());
    return true;
  }
}

class DoctorCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_flag("trainer-only", trainer_only_,
                     "Check only the trainer, and not the devices that play");
  }

  void run(const Invocation& invocation) override {
    if (!trainer_only_) {
      fmt::print("kiai {} on {} cores with {}\n", KIAI_VERSION, usable_cores(),
                 fmt::join(backend::cpu_instruction_sets(), ", "));
      bool all_are_sound = true;
      for (const backend::BackendEntry& entry : backend::backend_table()) {
        if (entry.kind != backend::BackendKind::kReference) all_are_sound &= examine_devices(entry);
      }
      const backend::BackendInfo chosen = backend::make_backend({})->info();
      fmt::print("{:<9}takes {}: {}\n", "auto", chosen.name, chosen.device);
      if (!all_are_sound) {
        throw Error("a back end gives wrong answers; choose another with --backend");
      }
    }
    if (invocation.learners != nullptr) {
      fmt::print("{:<9}works: {}, on the {}\n", "trainer", invocation.learners->library(),
                 invocation.learners->has_gpu() ? "GPU and the CPU" : "CPU only");
    } else if (!may_run(trainer_path())) {
      fmt::print(
          "{:<9}not available: {} is missing; it needs Linux and LibTorch, and ./run.sh builds "
          "it\n",
          "trainer", trainer_path().string());
    } else {
      // Last, so that a trainer which cannot load its libraries hides nothing above.
      (void)std::fflush(stdout);
      std::array<std::string, 3> words{invocation.argv[0], "doctor", "--trainer-only"};
      std::array<char*, 4> argv{words[0].data(), words[1].data(), words[2].data(), nullptr};
      learners_or_hand_over({.argv = argv.data()});
    }
  }

 private:
  bool trainer_only_ = false;
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace kiai::cli
