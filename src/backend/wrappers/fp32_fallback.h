// Redoes on the CPU the positions on which a net overflowed a device's fp16.
#pragma once

#include <mutex>

#include "backend/backend.h"

namespace kiai::backend {

bool is_all_finite(std::span<const float> values);

class Fp32Fallback {
 public:
  // `graph` outlives it.
  Fp32Fallback(const net::Graph& graph, std::string device)
      : graph_(graph), device_(std::move(device)) {}

  // The first call gives notice. Any thread may call it.
  void evaluate(go::BoardSize size, net::NetInput input, std::span<float> outputs);

 private:
  const net::Graph& graph_;
  std::string device_;
  std::once_flag loaded_;
  std::unique_ptr<Backend> cpu_;
  NetHandle net_;
};

}  // namespace kiai::backend
