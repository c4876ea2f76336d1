#include "backend/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/options.h"

namespace kiai {

void BackendConfig::declare(Options& options) {
  options.add_choice("backend", kind, {"auto", "cuda", "cpu", "reference"}, "What runs the net");
  options.add_choice("kernels", kernels, {"auto", "layered", "mma", "wgmma"},
                     "CUDA kernels; mma and wgmma run every net, but are untested on a real card");
  const auto parse_gpus = [this](std::string_view text) {
    constexpr std::size_t kMostGpus = 64;
    std::string spaced(text);
    std::ranges::replace(spaced, ',', ' ');
    std::vector<int> numbers;
    for (const std::string_view word : split_words(spaced)) {
      numbers.push_back(parse_number<int>(word).value_or(-1));
    }
    if (numbers.empty() || numbers.size() > kMostGpus || std::ranges::min(numbers) < 0)
      return false;
    gpus = std::move(numbers);
    return true;
  };
  options.add({"gpus", Option::Kind::kText, "N,N,...", "The cards to use, numbered from 0",
               parse_gpus, [this] { return fmt::format("{}", fmt::join(gpus, ",")); }});
}

void BackendConfig::declare_precision(Options& options) {
  options.add_choice("precision", precision, {"auto", "int8"},
                     "auto is fp16 on a GPU; int8 needs --kernels mma or wgmma, and is less exact");
}

void BackendConfig::declare_limits(Options& options) {
  options.add("shared-kb", shared_kilobytes, {64, 1024},
              "Limit on a fused kernel's shared memory: 64 is Turing's, 99 later GeForce cards'");
  options.add_text("tile", tile, "NAME", "A fused convolution kernel to use wherever it fits");
}

}  // namespace kiai
