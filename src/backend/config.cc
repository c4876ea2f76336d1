#include "backend/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/options/options.h"

namespace kiai::backend {

void BackendConfig::declare(Options& options) {
  std::vector<std::string> names{"auto"};
  for (const BackendEntry& entry : backend_table()) names.emplace_back(entry.name);
  options.add_choice("backend", kind, names, "What runs the net");
  options.add_choice(
      "kernels", kernels, {"auto", "on-chip", "mma", "wgmma", "mma-fp32", "mma-fp16", "tower"},
      "CUDA kernels; on-chip, tower and wgmma need a Hopper, and mma suits every card "
      "and sums in fp32 or fp16, whichever is faster");
  declare_gpus(options);
}

void BackendConfig::declare_gpus(Options& options) {
  const auto parse_gpus = [this](std::string_view text) {
    constexpr std::size_t kMostGpus = 64;
    const std::optional<std::vector<int>> numbers =
        to_lower(text) == "auto" ? std::vector<int>() : parse_counts(text);
    if (!numbers || numbers->size() > kMostGpus) return false;
    named_gpus = *numbers;
    return true;
  };
  const auto show_gpus = [this] {
    return named_gpus.empty() ? "auto" : fmt::format("{}", fmt::join(named_gpus, ","));
  };
  options.add({"gpus", Option::Kind::kText, "auto or N,N,...",
               "The cards to use, numbered from 0; auto takes one", parse_gpus, show_gpus});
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
