#include "backend/wrappers/fp32_fallback.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/cpu/cpu_backend.h"
#include "base/log.h"

namespace kiai::backend {

// With no early exit, the compiler takes several at a time.
bool is_all_finite(std::span<const float> values) {
  int faults = 0;
  for (const float value : values) faults |= static_cast<int>(!std::isfinite(value));
  return faults == 0;
}

void Fp32Fallback::evaluate(go::BoardSize size, net::NetInput input, std::span<float> outputs) {
  std::call_once(loaded_, [this] {
    log_line(fmt::format(
        "The {} gave an answer that is no number: either this net overflows fp16 or the card is "
        "faulty. The CPU redoes such positions in fp32, which is slow",
        device_));
    cpu_ = make_cpu_backend();
    net_ = cpu_->load(graph_);
  });
  const std::unique_ptr<Batch> batch = cpu_->make_batch({size, net_->io(), 1});
  copy_input(input, batch->add());
  batch->submit(net_);
  batch->wait();
  std::ranges::copy(batch->output(0), outputs.begin());
}

}  // namespace kiai::backend
