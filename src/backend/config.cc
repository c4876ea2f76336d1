#include "backend/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/options/options.h"

namespace kiai::backend {

void BackendConfig::declare(Options& options) {
  options.add_choice("backend", kind, {"auto", "cuda", "opencl", "cpu", "reference"},
                     "What runs the net");
  options.add_choice("kernels", kernels, {"auto", "on-chip", "mma", "wgmma"},
                     "CUDA kernels; mma suits every card, and the other two need a Hopper");
  declare_gpus(options);
}

void BackendConfig::declare_gpus(Options& options) {
  const auto parse_gpus = [this](std::string_view text) {
    constexpr std::size_t kMostGpus = 64;
    const std::optional<std::vector<int>> numbers = parse_counts(text);
    if (!numbers || numbers->size() > kMostGpus) return false;
    gpus = *numbers;
    names_gpus = true;
    return true;
  };
  options.add({"gpus", Option::Kind::kText, "N,N,...", "The cards to use, numbered from 0",
               parse_gpus, [this] { return fmt::format("{}", fmt::join(gpus, ",")); }});
}

void BackendConfig::declare_precision(Options& options) {
  options.add_choice(
      "precision", precision, {"auto", "fp32", "fp16", "int8"},
      "auto is fp16 on a GPU and fp32 on a CPU; int8, for CUDA and recent CPUs, is less exact");
}

void BackendConfig::declare_limits(Options& options) {
  options.add("shared-kb", shared_kilobytes, {64, 1024},
              "Limit on a fused kernel's shared memory: 64 is Turing's, 99 later GeForce cards'");
  options.add_text("tile", tile, "NAME", "A GPU's convolution kernel to use wherever it fits");
  options.add_text("instructions", instructions, "NAME",
                   "The CPU's instruction set, as `kiai doctor` lists them");
}

}  // namespace kiai::backend
